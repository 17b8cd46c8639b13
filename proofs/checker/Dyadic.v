(** Exact arithmetic on dyadic numbers and on matrices of them. *)
From Coq Require Export Bool.
From Coq Require Import QArith Qreals.
From Flocq Require Import Core.
From Verikern Require Duality.
From Verikern Require Export Decode MatrixStatement Norms.
Local Open Scope Z_scope.

Definition of_integer (k : Z) : dyadic := {| significand := k; exponent := 0 |}.
Definition dyadic_zero := of_integer 0.
Definition dyadic_one := of_integer 1.

Definition dyadic_mul (a b : dyadic) : dyadic :=
  {| significand := significand a * significand b; exponent := exponent a + exponent b |}.

(** A zero is skipped, so that its exponent does not lengthen the sum. *)
Definition dyadic_add (a b : dyadic) : dyadic :=
  let shift := exponent b - exponent a in
  if significand a =? 0 then b else if significand b =? 0 then a
  else if 0 <=? shift then
    Build_dyadic (significand a + Z.shiftl (significand b) shift) (exponent a)
  else Build_dyadic (Z.shiftl (significand a) (- shift) + significand b) (exponent b).

Definition dyadic_opp (a : dyadic) : dyadic := Build_dyadic (- significand a) (exponent a).
Definition dyadic_abs (a : dyadic) : dyadic := Build_dyadic (Z.abs (significand a)) (exponent a).
Definition dyadic_sub (a b : dyadic) : dyadic := dyadic_add a (dyadic_opp b).
Definition is_zero (a : dyadic) : bool := significand a =? 0.
Definition is_positive (a : dyadic) : bool := 0 <? significand a.

Definition to_rational (a : dyadic) : Q :=
  if 0 <=? exponent a then inject_Z (Z.shiftl (significand a) (exponent a))
  else significand a # Z.to_pos (Z.shiftl 1 (- exponent a)).

Fixpoint add_terms (f : nat -> dyadic) (n : nat) (total : dyadic) : dyadic :=
  match n with O => total | S k => add_terms f k (dyadic_add total (f k)) end.

Definition dyadic_sum (n : nat) (f : nat -> dyadic) : dyadic := add_terms f n dyadic_zero.
Definition dyadic_dot n (x y : nat -> dyadic) := dyadic_sum n (fun i => dyadic_mul (x i) (y i)).

Definition dyadic_matrix := nat -> nat -> dyadic.

(** Missing entries are 0. *)
Definition to_vector (entries : list dyadic) : nat -> dyadic := Duality.lookup dyadic_zero entries.
Definition to_matrix (rows : list (list dyadic)) : dyadic_matrix :=
  Duality.lookup (to_vector []) (map to_vector rows).

(** These evaluate [f] once at each index. *)
Definition tabulate_vector (n : nat) (f : nat -> dyadic) := to_vector (map f (seq 0 n)).
Definition tabulate (m n : nat) (f : dyadic_matrix) : dyadic_matrix :=
  to_matrix (map (fun i => map (f i) (seq 0 n)) (seq 0 m)).

Definition check_below (n : nat) (check : nat -> bool) : bool := forallb check (seq 0 n).

Definition decode_entry (x : input) (i j : nat) : extended dyadic :=
  decode Build_dyadic (element x) (bits x i j).

Definition check_finite (x : input) : bool :=
  check_below (row_count x) (fun i => check_below (col_count x) (fun j =>
    match decode_entry x i j with Finite _ => true | _ => false end)).

Definition decode_matrix (x : input) : dyadic_matrix :=
  tabulate (row_count x) (col_count x)
    (fun i j => match decode_entry x i j with Finite d => d | _ => dyadic_zero end).

(** u' diag(w) u, for an m-by-n matrix [u]. Only one triangle is computed. *)
Definition compute_gram (m n : nat) (u : dyadic_matrix) (w : nat -> dyadic) : dyadic_matrix :=
  let columns := tabulate n m (fun j k => u k j) in
  let weighted := tabulate n m (fun j k => dyadic_mul (w k) (u k j)) in
  let lower := tabulate n n (fun i j => if (i <? j)%nat then dyadic_zero
                                        else dyadic_dot m (weighted i) (columns j)) in
  tabulate n n (fun i j => if (i <? j)%nat then lower j i else lower i j).

Local Open Scope R_scope.

Definition real_matrix (a : dyadic_matrix) : matrix := fun i j => dyadic_value (a i j).

Definition represents (m n : nat) (a : dyadic_matrix) (real : matrix) : Prop :=
  forall i j, (i < m)%nat -> (j < n)%nat -> dyadic_value (a i j) = real i j.

Local Lemma value_bpow a : dyadic_value a = IZR (significand a) * bpow radix2 (exponent a).
Proof. now rewrite bpow_powerRZ. Qed.

Local Lemma shiftl_value m e : (0 <= e)%Z -> IZR (Z.shiftl m e) = IZR m * bpow radix2 e.
Proof. intros E. now rewrite Z.shiftl_mul_pow2, mult_IZR, (IZR_Zpower radix2). Qed.

Lemma value_integer k : dyadic_value (of_integer k) = IZR k.
Proof. apply Rmult_1_r. Qed.

Lemma value_zero : dyadic_value dyadic_zero = 0.
Proof. apply value_integer. Qed.

Lemma value_one : dyadic_value dyadic_one = 1.
Proof. apply value_integer. Qed.

Lemma value_mul a b : dyadic_value (dyadic_mul a b) = dyadic_value a * dyadic_value b.
Proof.
  rewrite !value_bpow. cbn [dyadic_mul significand exponent]. rewrite mult_IZR, bpow_plus. ring.
Qed.

Lemma value_add a b : dyadic_value (dyadic_add a b) = dyadic_value a + dyadic_value b.
Proof.
  destruct a as [m e], b as [k f]. rewrite !value_bpow. unfold dyadic_add.
  cbn [significand exponent].
  destruct (Z.eqb_spec m 0) as [->|_];
    [|destruct (Z.eqb_spec k 0) as [->|_]; [|case Z.leb_spec; intros]];
    cbn [significand exponent]; try ring;
    rewrite plus_IZR, shiftl_value, Rmult_plus_distr_r, Rmult_assoc, <- bpow_plus by lia;
    do 3 f_equal; lia.
Qed.

Lemma value_opp a : dyadic_value (dyadic_opp a) = - dyadic_value a.
Proof. unfold dyadic_value. cbn [dyadic_opp significand exponent]. rewrite opp_IZR. ring. Qed.

Lemma value_sub a b : dyadic_value (dyadic_sub a b) = dyadic_value a - dyadic_value b.
Proof. unfold dyadic_sub. now rewrite value_add, value_opp. Qed.

Lemma value_abs a : dyadic_value (dyadic_abs a) = Rabs (dyadic_value a).
Proof.
  rewrite !value_bpow. cbn [dyadic_abs significand exponent].
  now rewrite abs_IZR, Rabs_mult, (Rabs_pos_eq _ (bpow_ge_0 _ _)).
Qed.

#[export] Hint Rewrite value_zero value_one value_integer value_mul value_add value_opp value_sub
  value_abs : dyadic.

Lemma is_zero_spec a : reflect (dyadic_value a = 0) (is_zero a).
Proof.
  rewrite value_bpow. assert (Power := bpow_gt_0 radix2 (exponent a)). unfold is_zero.
  case Z.eqb_spec; [intros -> | intros ?%not_0_IZR]; constructor; nra.
Qed.

Lemma is_positive_spec a : reflect (0 < dyadic_value a) (is_positive a).
Proof.
  rewrite value_bpow. assert (Power := bpow_gt_0 radix2 (exponent a)). unfold is_positive.
  case Z.ltb_spec0; [intros ?%IZR_lt | intros ?%Z.nlt_ge%IZR_le]; constructor; nra.
Qed.

Lemma to_rational_correct a : Q2R (to_rational a) = dyadic_value a.
Proof.
  rewrite value_bpow. unfold to_rational, Q2R. case Z.leb_spec; intros E; cbn [Qnum Qden inject_Z].
  - rewrite shiftl_value by easy. field.
  - rewrite Z2Pos.id by (rewrite Z.shiftl_1_l; apply Z.pow_pos_nonneg; lia).
    rewrite shiftl_value, Rmult_1_l, <- bpow_opp, Z.opp_involutive by lia. reflexivity.
Qed.

Lemma value_sum n f (g : vector) :
  (forall i, (i < n)%nat -> dyadic_value (f i) = g i) -> dyadic_value (dyadic_sum n f) = sum n g.
Proof.
  intros Terms.
  enough (Total : forall total, dyadic_value (add_terms f n total) = dyadic_value total + sum n g)
    by (unfold dyadic_sum; rewrite Total, value_zero; ring).
  induction n; intros total; cbn [add_terms sum]; [ring|].
  rewrite IHn, value_add, Terms by auto. ring.
Qed.

Lemma value_dot n x y (u v : vector) :
  (forall i, (i < n)%nat -> dyadic_value (x i) = u i) ->
  (forall i, (i < n)%nat -> dyadic_value (y i) = v i) ->
    dyadic_value (dyadic_dot n x y) = dot n u v.
Proof. intros X Y. apply value_sum. intros i I. now rewrite value_mul, X, Y. Qed.

Lemma check_below_spec n check : check_below n check = true -> forall i, (i < n)%nat ->
  check i = true.
Proof. unfold check_below. rewrite forallb_forall. intros All i I. apply All, in_seq. lia. Qed.

Local Lemma nth_map_seq {A} (f : nat -> A) n i default :
  (i < n)%nat -> nth i (map f (seq 0 n)) default = f i.
Proof.
  intros I. now rewrite (nth_indep _ _ (f O)), map_nth, seq_nth; rewrite ?map_length, ?seq_length.
Qed.

Lemma tabulate_vector_spec n f i : (i < n)%nat -> tabulate_vector n f i = f i.
Proof. apply nth_map_seq. Qed.

Lemma tabulate_spec m n f i j : (i < m)%nat -> (j < n)%nat -> tabulate m n f i j = f i j.
Proof.
  intros I J. unfold tabulate, to_matrix, to_vector, Duality.lookup.
  now rewrite map_map, !nth_map_seq.
Qed.

Local Lemma decode_entry_correct x i j :
  entry_value x i j = map_extended dyadic_value (decode_entry x i j).
Proof. apply decode_correct. intros. apply value_bpow. Qed.

Lemma check_finite_sound x : check_finite x = true -> is_finite_matrix x.
Proof.
  intros Check i j I J. generalize (check_below_spec _ _ (check_below_spec _ _ Check i I) j J).
  unfold is_finite_entry. rewrite decode_entry_correct.
  destruct decode_entry; [now eexists | easy ..].
Qed.

Lemma decode_matrix_correct x :
  represents (row_count x) (col_count x) (decode_matrix x) (real_entry x).
Proof.
  intros i j I J. unfold decode_matrix, real_entry. rewrite tabulate_spec, decode_entry_correct
    by easy.
  destruct decode_entry; [easy | apply value_zero ..].
Qed.

Lemma form_represents n a real v : represents n n a real ->
  form n (real_matrix a) v = form n real v.
Proof. intros A. apply form_entries. intros i I j J. now apply A. Qed.

Lemma compute_gram_correct m n u real w v : represents m n u real ->
  form n (real_matrix (compute_gram m n u w)) v =
  sum m (fun k => dyadic_value (w k) * (matvec n real v k * matvec n real v k)).
Proof.
  intros U. rewrite <- form_gram. apply form_represents. intros i j I J. unfold compute_gram.
  rewrite tabulate_spec, !(tabulate_spec n n) by easy.
  destruct (Nat.ltb_spec i j); [destruct (Nat.ltb_spec j i); [lia|]|];
    apply value_sum; intros k K; rewrite !tabulate_spec, !value_mul, !U by easy; ring.
Qed.
