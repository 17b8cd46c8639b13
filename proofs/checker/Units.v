(** Converts dyadic and decimal numbers to integers in units of 2^-1074. *)
From Coq Require Import Lia Lra.
From Flocq Require Import Core.
From Verikern Require Export Decode AssignmentStatement.
Local Open Scope Z_scope.

Definition units_value (units : Z) : R := (IZR units * bpow radix2 (- unit_bits))%R.
Definition to_units (m e : Z) : Z := Z.shiftl m (e + unit_bits).

Lemma to_units_correct m e :
  - unit_bits <= e -> units_value (to_units m e) = (IZR m * bpow radix2 e)%R.
Proof.
  intros E. unfold units_value, to_units.
  rewrite Z.shiftl_mul_pow2, mult_IZR, (IZR_Zpower radix2), Rmult_assoc, <- bpow_plus by lia.
  do 2 f_equal. lia.
Qed.

Lemma entry_units x i j :
  entry_value x i j = map_extended units_value (decode to_units (element x) (bits x i j)).
Proof. apply decode_correct, to_units_correct. Qed.

Definition decimal_denominator (d : decimal) : Z := 10 ^ Z.of_nat (fraction_length d).
Definition decimal_units (d : decimal) : Z := Z.shiftl (digits d) unit_bits / decimal_denominator d.

(** True if [d] is a multiple of 2^-1074. *)
Definition is_exact (d : decimal) : bool :=
  Z.shiftl (digits d) unit_bits mod decimal_denominator d =? 0.

Lemma decimal_units_correct d :
  is_exact d = true -> decimal_value d = units_value (decimal_units d).
Proof.
  assert (P : 0 < decimal_denominator d) by (apply Z.pow_pos_nonneg; lia).
  intros Exact%Z.eqb_eq%Z.div_exact; [|lia]. fold (decimal_units d) in Exact.
  assert (Digits := to_units_correct (digits d) 0 ltac:(unfold unit_bits; lia)).
  unfold to_units in Digits. rewrite Z.add_0_l, Exact, Rmult_1_r in Digits. clear Exact.
  unfold decimal_value. fold (decimal_denominator d). rewrite <- Digits. unfold units_value.
  rewrite mult_IZR. apply IZR_lt in P. field. lra.
Qed.
