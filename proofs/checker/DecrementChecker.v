(** The check of a certificate for an enclosure of g' h^-1 g, and its soundness. For a positive
    definite h, the matrix (h g; g' u) is positive semidefinite exactly when u >= g' h^-1 g. *)
From Verikern Require Export InertiaChecker.

Definition bordered_pencil (n : nat) (h : dyadic_matrix) (g : nat -> dyadic) : pencil :=
  let bordered i j := if (i <? n)%nat then if (j <? n)%nat then h i j else g i
                      else if (j <? n)%nat then g j else dyadic_zero in
  Build_pencil (S n) bordered bordered (fun i => if (i <? n)%nat then dyadic_zero else dyadic_one).

Definition check_decrement (h g : input) (lower : dyadic) (upper : extended_dyadic)
    (definite : basis) (blocks : list block) : verdict :=
  let n := row_count h in
  require_valid check_symmetric_input h;
  require ((row_count g =? n) && (col_count g =? 1))%nat else WrongShape;
  require check_finite g else InvalidEntry;
  require (0 <? min_count blocks Below Weak (- to_rational lower))%nat &&
          match upper with
          | Some u => n <? min_count blocks Above Weak (- to_rational u)
          | None => true
          end%nat else WrongBounds;
  let hessian := decode_matrix (mirror_lower h) in let gradient := decode_matrix g in
  require check_definite n hessian definite else NotDefinite;
  require check_blocks (bordered_pencil n hessian (fun i => gradient i O)) blocks else WrongBasis;
  Valid.

Section Bordered.
  Variables (n : nat) (h : dyadic_matrix) (g : nat -> dyadic).
  Variables (hessian : matrix) (gradient step : vector).
  Hypothesis Hessian : represents n n h hessian.
  Hypothesis Gradient : forall i, (i < n)%nat -> dyadic_value (g i) = gradient i.
  Hypothesis Symmetric : symmetric n hessian.
  Hypothesis Solves : equal_on n (matvec n hessian step) gradient.
  Let p := bordered_pencil n h g.

  Lemma bordered_weight_form v : weight_form p v = v n * v n.
  Proof.
    unfold weight_form. rewrite form_diagonal. cbn [p bordered_pencil order weights sum].
    rewrite Nat.ltb_irrefl, value_one, sum_zero; [ring|]. intros i ->%Nat.ltb_lt.
    rewrite value_zero. ring.
  Qed.

  (** Completes the square. *)
  Lemma bordered_form v : form (S n) (real_matrix (lower_matrix p)) v =
    form n hessian (fun i => v i + v n * step i) - dot n gradient step * (v n * v n).
  Proof.
    rewrite form_add by easy. unfold form at 3.
    rewrite (dot_ext n v v _ _ (fun _ _ => eq_refl) Solves),
      (dot_ext n step step _ _ (fun _ _ => eq_refl) Solves).
    assert (Row : forall i, matvec (S n) (real_matrix (lower_matrix p)) v i =
      if (i <? n)%nat then matvec n hessian v i + v n * gradient i else dot n v gradient).
    { intros i. unfold matvec, dot, real_matrix. cbn [p bordered_pencil lower_matrix sum].
      rewrite Nat.ltb_irrefl. case Nat.ltb_spec; intros I.
      - rewrite Gradient by easy. f_equal; [|ring]. apply sum_ext. intros j J.
        now rewrite (proj2 (Nat.ltb_lt _ _) J), Hessian.
      - rewrite value_zero, Rmult_0_l, Rplus_0_r. apply sum_ext. intros j J.
        rewrite (proj2 (Nat.ltb_lt _ _) J), Gradient by easy. ring. }
    unfold form at 1, dot at 1. cbn [sum]. rewrite Row, Nat.ltb_irrefl.
    replace (sum n _) with (dot n v (fun i => matvec n hessian v i + v n * gradient i))
      by (apply sum_ext; intros i I; now rewrite Row, (proj2 (Nat.ltb_lt _ _) I)).
    rewrite dot_linear, (dot_comm n step). unfold form. ring.
  Qed.

  Variable blocks : list block.
  Hypothesis Blocks : check_blocks p blocks = true.

  Local Lemma bordered_count d t : (min_count blocks d Weak (- to_rational t) <=
    max_dimension (S n) (fun v => 0 <= excess p d (- dyadic_value t) v)%R)%nat.
  Proof.
    rewrite <- to_rational_correct, <- Q2R_opp. apply (min_count_sound p blocks Blocks d Weak).
    intros v _. rewrite bordered_weight_form. cbn. nra.
  Qed.

  Lemma upper_bound_sound upper :
    (n < min_count blocks Above Weak (- to_rational upper))%nat ->
      dot n gradient step <= dyadic_value upper.
  Proof.
    intros Count. pose (v i := if (i <? n)%nat then step i else -1).
    assert (Last : v n = -1) by (unfold v; now rewrite Nat.ltb_irrefl).
    assert (Excess := max_dimension_full _ _ v (Nat.le_trans _ _ _ Count (bordered_count _ _))
      ltac:(exists n; split; [lia | lra])).
    cbn [excess] in Excess. change (order p) with (S n) in Excess.
    rewrite bordered_weight_form, bordered_form, form_zero, Last in Excess; [lra|].
    intros i I%Nat.ltb_lt. rewrite Last. unfold v. rewrite I. ring.
  Qed.

  Lemma lower_bound_sound lower : (forall v, nonzero n v -> 0 < form n hessian v) ->
    (0 < min_count blocks Below Weak (- to_rational lower))%nat ->
      dyadic_value lower <= dot n gradient step.
  Proof.
    intros Definite Count.
    destruct (max_dimension_positive _ _ (Nat.le_trans _ _ _ Count (bordered_count _ _))) as
      (v & V & Excess).
    cbn [excess] in Excess. change (order p) with (S n) in Excess.
    change (upper_matrix p) with (lower_matrix p) in Excess.
    rewrite bordered_weight_form, bordered_form in Excess. set (w := fun i => v i + _) in Excess.
    destruct (nonzero_or_zero n w) as [W%Definite|W]; [assert (0 <= v n * v n) by nra; nra|].
    rewrite (form_zero _ _ _ W) in Excess. assert (0 < v n * v n); [|nra].
    destruct V as (i & I & V). destruct (Nat.eq_dec i n) as [->|]; [nra|].
    specialize (W i ltac:(lia)). unfold w in W. destruct (Req_dec (v n) 0); nra.
  Qed.
End Bordered.

Theorem decrement_checker_sound h g lower upper definite blocks :
  check_decrement h g lower upper definite blocks = Valid -> decrement_statement h g lower upper.
Proof.
  unfold check_decrement, decrement_statement. cbv zeta. invert_tests. intros _.
  apply check_symmetric_input_sound in Test as [Finite Hessian].
  apply andb_prop in Test0 as [Rows%Nat.eqb_eq Cols%Nat.eqb_eq].
  apply andb_prop in Test2 as [Lower%Nat.ltb_lt Upper].
  assert (Definite : forall v, nonzero (row_count h) v ->
    0 < form (row_count h) (real_entry (mirror_lower h)) v)
    by (intros v; rewrite <- (form_represents _ _ _ _ Hessian);
      apply (check_definite_sound _ _ _ _ Test3)).
  assert (Gradient : forall i, (i < row_count h)%nat ->
    dyadic_value (decode_matrix g i O) = real_entry g i O)
    by (intros; apply decode_matrix_correct; lia).
  assert (Symmetric : symmetric (row_count h) (real_entry (mirror_lower h))).
  { apply andb_prop in Test3 as [_ [Symmetric _]%check_dominant_sound]. intros i j I J.
    rewrite <- !Hessian by easy. now apply Symmetric. }
  split; [easy|]. split; [auto using check_finite_sound|]. split; [easy|].
  intros step Solves. split.
  - exact (lower_bound_sound _ _ _ _ _ _ Hessian Gradient Symmetric Solves _ Test4 _
      Definite Lower).
  - destruct upper; [apply Nat.ltb_lt in Upper | easy].
    exact (upper_bound_sound _ _ _ _ _ _ Hessian Gradient Symmetric Solves _ Test4 _ Upper).
Qed.

(** For h = 3 and g = 3 the decrement is exactly 3. *)
Example decrement_checker_sound_example :=
  let three := example_input [[3]]%Z in
  decrement_checker_sound three three (of_integer 3) (Some (of_integer 3)) [[1]]%Z
    [Build_block (-3 # 1) [[1; 0]] [[1; -1]] []]%Z ltac:(now vm_compute).
