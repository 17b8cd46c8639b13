(** The check of an inertia certificate, and its soundness. *)
From Verikern Require Export Pencil.

Definition symmetric_pencil (n : nat) (a : dyadic_matrix) (weights : nat -> dyadic) : pencil :=
  Build_pencil n a a weights.

Lemma symmetric_pencil_encloses n a real w (scaled : matrix) : represents n n a real ->
  (forall i, (i < n)%nat -> 0 < dyadic_value (w i)) ->
  (forall i j, (i < n)%nat -> (j < n)%nat ->
     scaled i j = real i j / (sqrt (dyadic_value (w i)) * sqrt (dyadic_value (w j)))) ->
  encloses (symmetric_pencil n a w) scaled.
Proof.
  intros A Positive Scaled. split; [easy|].
  cbn [symmetric_pencil order weights lower_matrix upper_matrix].
  intros v. cbv zeta. rewrite (form_represents _ _ _ _ A).
  replace (form n scaled _) with (form n real v); [lra|].
  apply sum_ext; intros i I. unfold matvec, dot. rewrite <- !sum_scale. apply sum_ext; intros j J.
  rewrite (Scaled i j I J). apply Positive, sqrt_lt_R0 in I, J. field. lra.
Qed.

Definition check_symmetric_input (x : input) : verdict :=
  require (col_count x =? row_count x)%nat else WrongShape;
  require check_finite (mirror_lower x) else InvalidEntry;
  Valid.

Lemma check_symmetric_input_sound x : check_symmetric_input x = Valid -> is_finite_symmetric x /\
  represents (row_count x) (row_count x) (decode_matrix (mirror_lower x))
    (real_entry (mirror_lower x)).
Proof.
  unfold check_symmetric_input. invert_tests. intros _. apply Nat.eqb_eq in Test.
  split; [split; [easy | now apply check_finite_sound]|].
  rewrite <- Test at 2. apply (decode_matrix_correct (mirror_lower x)).
Qed.

(** Exactly [count] eigenvalues lie beyond [threshold]. *)
Definition check_count n blocks (d : direction) (threshold : Q) (count : nat) : bool :=
  ((count <=? min_count blocks d Strict threshold) &&
    (max_count n blocks d Strict threshold <=? count))%nat.

Definition check_inertia (x : input) (tol : dyadic) (positive zero negative : nat)
    (blocks : list block) : verdict :=
  let n := row_count x in
  require_valid check_symmetric_input x;
  require negb (is_positive (dyadic_opp tol)) else WrongFields;
  require (positive + zero + negative =? n)%nat &&
          check_count n blocks Above (to_rational tol) positive &&
          check_count n blocks Below (- to_rational tol) negative else WrongCounts;
  let a := decode_matrix (mirror_lower x) in
  require check_blocks (symmetric_pencil n a (fun _ => dyadic_one)) blocks else WrongBasis;
  Valid.

Theorem inertia_checker_sound x tol positive zero negative blocks :
  check_inertia x tol positive zero negative blocks = Valid ->
  inertia_statement x tol positive zero negative.
Proof.
  unfold check_inertia. cbv zeta. invert_tests. intros _.
  apply check_symmetric_input_sound in Test as [Finite Entries].
  assert (Encloses :=
    symmetric_pencil_encloses _ _ _ (fun _ => dyadic_one) (real_entry (mirror_lower x)) Entries).
  cbv beta in Encloses. rewrite value_one, sqrt_1 in Encloses.
  specialize (Encloses (fun _ _ => Rlt_0_1) ltac:(intros; field)).
  assert (Positive := count_bounds _ _ Test2 _ Above Strict (to_rational tol) Encloses).
  assert (Negative := count_bounds _ _ Test2 _ Below Strict (- to_rational tol) Encloses).
  rewrite Q2R_opp in Negative. rewrite to_rational_correct in Positive, Negative.
  unfold is_beyond, is_less, symmetric_pencil, order in Positive, Negative.
  unfold check_count in Test1.
  rewrite !andb_true_iff, !Nat.leb_le, Nat.eqb_eq in Test1.
  split; [easy|]. split; [|clear - Test1 Positive Negative; lia].
  destruct (is_positive_spec (dyadic_opp tol)) as [|Sign]; [easy|]. rewrite value_opp in Sign. lra.
Qed.

(** The int64 matrix with the given rows. *)
Definition example_input (rows : list (list Z)) : input :=
  Build_input Int64 (length rows) (length (hd [] rows)) (fun i j => nth j (nth i rows []) 0%Z).

Example inertia_checker_sound_example :=
  inertia_checker_sound (example_input [[0; 7; 7]; [1; 0; 7]; [0; 0; 0]])%Z dyadic_zero 1 1 1
    [Build_block 0 [[3; 2; 0]] [[0; 0; 1]] [[1; -1; 0]]]%Z ltac:(now vm_compute).
