(** Decodes the bit pattern of an entry into a significand and an exponent. *)
From Coq Require Import Lia Lra.
From Flocq Require Import Core.
From Verikern Require Export Input.
Local Open Scope Z_scope.

(** Every entry is a multiple of 2^-1074. *)
Definition unit_bits := 1074.

Record float_format := { mantissa_range : Z; exponent_range : Z; min_exponent : Z }.
Definition binary64 := Build_float_format (2 ^ 52) (2 ^ 11) (-1074).
Definition binary32 := Build_float_format (2 ^ 23) (2 ^ 8) (-149).
Definition int64_sign_bit := 2 ^ 63.

Definition map_extended {A B} (f : A -> B) (x : extended A) : extended B :=
  match x with
  | Finite a => Finite (f a)
  | Infinity negative => Infinity negative
  | NotANumber => NotANumber
  end.

Local Definition full_float_value (x : Binary.full_float) : extended R :=
  match x with
  | Binary.F754_infinity negative => Infinity negative
  | Binary.F754_nan _ _ => NotANumber
  | _ => Finite (Binary.FF2R radix2 x)
  end.

Local Lemma float_value_FF2B precision max_exponent x H :
  float_value (Binary.FF2B precision max_exponent x H) = full_float_value x.
Proof. now destruct x. Qed.

Section Decode.
  (** [make m e] represents m * 2^e. *)
  Context {A : Type} (make : Z -> Z -> A) (value : A -> R).

  Definition decode_float (f : float_format) (bits : Z) : extended A :=
    let negative := mantissa_range f * exponent_range f <=? bits in
    let mantissa := bits mod mantissa_range f in
    let biased_exponent := (bits / mantissa_range f) mod exponent_range f in
    let make_signed m e := Finite (make (if negative then - m else m) e) in
    if biased_exponent =? 0 then make_signed mantissa (min_exponent f)
    else if biased_exponent =? exponent_range f - 1 then
      if mantissa =? 0 then Infinity negative else NotANumber
    else make_signed (mantissa + mantissa_range f) (biased_exponent + min_exponent f - 1).

  Definition decode (type : element_type) (bits : Z) : extended A :=
    match type with
    | Float64 => decode_float binary64 bits
    | Float32 => decode_float binary32 bits
    | Int64 => Finite (make (if bits <? int64_sign_bit then bits else bits - 2 * int64_sign_bit) 0)
    end.

  Hypothesis Make : forall m e, - unit_bits <= e -> value (make m e) = (IZR m * bpow radix2 e)%R.

  Local Lemma decode_float_correct mantissa_bits exponent_bits bits :
    let min_exponent := SpecFloat.emin (mantissa_bits + 1) (2 ^ (exponent_bits - 1)) in
    0 <= mantissa_bits -> 0 <= exponent_bits -> - unit_bits <= min_exponent ->
    full_float_value (Bits.binary_float_of_bits_aux mantissa_bits exponent_bits bits) =
    map_extended value
      (decode_float (Build_float_format (2 ^ mantissa_bits) (2 ^ exponent_bits) min_exponent) bits).
  Proof.
    intros e M%(Z.pow_pos_nonneg 2) E%(Z.pow_pos_nonneg 2) Min; try easy.
    unfold Bits.binary_float_of_bits_aux, Bits.split_bits, decode_float. fold e.
    cbn [mantissa_range exponent_range min_exponent].
    generalize (Z.mod_pos_bound bits _ M) (Z.mod_pos_bound (bits / 2 ^ mantissa_bits) _ E).
    generalize (bits mod 2 ^ mantissa_bits) ((bits / 2 ^ mantissa_bits) mod 2 ^ exponent_bits).
    generalize (2 ^ mantissa_bits * 2 ^ exponent_bits <=? bits). intros negative m biased RM RE.
    assert (Eqb : forall a b, Zeq_bool a b = (a =? b)) by (intros; now rewrite Z.eqb_compare).
    rewrite !Eqb. case (Z.eqb_spec biased 0); [|case (Z.eqb_spec biased)]; intros.
    - cbn [map_extended]. rewrite Make by easy.
      destruct m; [|now destruct negative | lia]. destruct negative; simpl; f_equal; lra.
    - now destruct m.
    - cbn [map_extended]. rewrite Make by lia.
      destruct (m + 2 ^ mantissa_bits) eqn:Sum; [lia | now destruct negative | lia].
  Qed.

  (** The decoder agrees with Flocq's on every bit pattern. *)
  Theorem decode_correct type bits :
    element_value type bits = map_extended value (decode type bits).
  Proof.
    destruct type; cbn [element_value decode].
    - etransitivity; [apply float_value_FF2B | now apply (decode_float_correct 52 11)].
    - etransitivity; [apply float_value_FF2B | now apply (decode_float_correct 23 8)].
    - cbn [map_extended]. rewrite (Make _ 0) by easy. f_equal.
      symmetry. apply Rmult_1_r.
  Qed.
End Decode.

Example decode_correct_example :
  element_value Float64 (2 ^ 63 + 3) = Finite (IZR (-3) * bpow radix2 (-1074))%R.
Proof. now apply (decode_correct (fun m e => IZR m * bpow radix2 e)%R (fun r => r)). Qed.
