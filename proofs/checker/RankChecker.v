(** The checks of the exact rank and of the rank decision, and their soundness. *)
From Coq Require Import Qround.
From Verikern Require Export InertiaChecker.

(** Bounds on how many values exceed a threshold. *)
Record count_interval := { at_least : nat; at_most : nat }.
Definition count_oracle := strictness -> Q -> count_interval.

Definition is_exactly (bounds : count_interval) (count : nat) : bool :=
  ((count <=? at_least bounds) && (at_most bounds <=? count))%nat.

(** The thresholds are those that 0 does not exceed. *)
Definition is_sound_oracle (bounds : count_oracle) (count : (R -> Prop) -> nat) : Prop :=
  (forall P Q : R -> Prop, (forall s, P s -> Q s) -> count P <= count Q)%nat /\
  forall s t, is_less (complement s) 0 (Q2R t) ->
    (at_least (bounds s t) <= count (is_less s (Q2R t)) <= at_most (bounds s t))%nat.

Lemma is_exactly_sound bounds count s t k (P : R -> Prop) : is_sound_oracle bounds count ->
  is_exactly (bounds s t) k = true -> is_less (complement s) 0 (Q2R t) ->
  (forall value, P value <-> is_less s (Q2R t) value) -> k = count P.
Proof.
  intros [Monotone Bounds] [Lower%Nat.leb_le Upper%Nat.leb_le]%andb_prop Between%Bounds Equal.
  generalize (Monotone P _ (fun v => proj1 (Equal v))) (Monotone _ P (fun v => proj2 (Equal v))).
  lia.
Qed.

(** * Singular values *)

(** Its eigenvalues are the squared singular values of the m-by-n matrix a diag(w)^-1/2. For a wide
    matrix, each 1 / w is rounded down and up to a multiple of 1 / [denominator]. *)
Definition singular_pencil m n (a : dyadic_matrix) (w : nat -> dyadic) (denominator : Z) : pencil :=
  if (m <? n)%nat then
    let gram round := compute_gram n m (fun j i => a i j)
      (tabulate_vector n (fun j =>
        of_integer (round (inject_Z denominator / to_rational (w j))%Q))) in
    Build_pencil m (gram Qfloor) (gram Qceiling) (fun _ => of_integer denominator)
  else symmetric_pencil n (compute_gram m n a (fun _ => dyadic_one)) w.

Definition bound_singular_values (order : nat) (blocks : list block) : count_oracle := fun s t =>
  Build_count_interval (min_count blocks Above s (t * t)) (max_count order blocks Above s (t * t)).

Section SingularValues.
  Variables (m n : nat) (a : dyadic_matrix) (real scaled : matrix).
  Variables (w : nat -> dyadic) (denominator : Z).
  Hypothesis Entries : represents m n a real.
  Hypothesis Weights : forall j, (j < n)%nat -> 0 < dyadic_value (w j).
  Hypothesis Scaled : forall i j, (j < n)%nat -> scaled i j = real i j / sqrt (dyadic_value (w j)).
  Hypothesis Denominator : (0 < denominator)%Z.
  Let p := singular_pencil m n a w denominator.

  Local Lemma tall_pencil_encloses : (m <? n)%nat = false ->
    encloses p (product m (transpose scaled) scaled).
  Proof.
    unfold p, singular_pencil. intros ->. split; [easy|].
    cbn [symmetric_pencil order weights lower_matrix upper_matrix]. intros v. cbv zeta.
    rewrite (compute_gram_correct _ _ _ _ _ _ Entries), form_product.
    replace (dot m _ _) with (sum m (fun k =>
      dyadic_value dyadic_one * (matvec n real v k * matvec n real v k)));
      [lra|].
    apply sum_ext; intros i _. rewrite value_one, Rmult_1_l.
    f_equal; apply sum_ext; intros j J; rewrite Scaled by easy;
      apply Weights, sqrt_lt_R0 in J; field; lra.
  Qed.

  Local Lemma wide_pencil_encloses :
    (m <? n)%nat = true -> encloses p (product n scaled (transpose scaled)).
  Proof.
    unfold p, singular_pencil. intros ->. apply IZR_lt in Denominator as L.
    unfold encloses. cbn [order weights lower_matrix upper_matrix]. rewrite value_integer.
    split; [easy|]. intros v.
    rewrite !(compute_gram_correct n m _ (transpose real)) by (intros j i J I; now apply Entries).
    rewrite (form_product n m (transpose scaled)). set (image := matvec m (transpose real) v).
    rewrite (sum_ext n _ (fun j =>
      Q2R (inject_Z denominator / to_rational (w j)) * (image j * image j)) : _ -> dot n _ _ = _).
    - split; apply sum_le; intros j J; rewrite tabulate_vector_spec, value_integer by easy;
        (apply Rmult_le_compat_r; [nra|]); set (q := (_ / _)%Q).
      + generalize (Qle_Rle _ _ (Qfloor_le q)). unfold Q2R at 1. cbn [inject_Z Qnum Qden]. lra.
      + generalize (Qle_Rle _ _ (Qle_ceiling q)). unfold Q2R at 2. cbn [inject_Z Qnum Qden]. lra.
    - intros j J. assert (W := Weights j J). assert (Root := sqrt_lt_R0 _ W).
      replace (matvec m _ _ j) with (sqrt (IZR denominator) / sqrt (dyadic_value (w j)) * image j).
      + rewrite Q2R_div, to_rational_correct
          by (intros Zero%Qeq_eqR; rewrite to_rational_correct in Zero; lra).
        unfold Q2R. cbn [inject_Z Qnum Qden].
        rewrite <- (sqrt_sqrt (IZR denominator)), <- (sqrt_sqrt (dyadic_value (w j))) at 3 by lra.
        field. lra.
      + unfold image, matvec, dot, transpose. rewrite <- sum_scale. apply sum_ext; intros i _.
        rewrite Scaled by easy. field. lra.
  Qed.

  Lemma bound_singular_values_sound blocks : check_blocks p blocks = true ->
    is_sound_oracle (bound_singular_values (Nat.min m n) blocks) (count_singular_values m n scaled).
  Proof.
    intros Blocks. split; [intros; apply count_eigenvalues_monotone; auto|]. intros s t Threshold.
    cbn [bound_singular_values at_least at_most].
    assert (Squared : forall k g, count_eigenvalues k g (fun e => is_less s (Q2R t) (sqrt e)) =
                                  count_eigenvalues k g (is_beyond Above s (Q2R (t * t)))).
    { intros k g. rewrite Q2R_mult. apply Nat.le_antisymm; apply count_eigenvalues_monotone;
        intros e;
        (destruct (Rle_or_lt 0 e) as [E|E];
         [generalize (sqrt_sqrt e E) (sqrt_pos e) | rewrite sqrt_neg_0 by lra]);
        clear - Threshold E; destruct s; cbn in *; nra. }
    destruct (m <? n)%nat eqn:Wide.
    - replace (count_singular_values m n _ _) with
        (count_singular_values n m (transpose scaled) (is_less s (Q2R t)))
        by (apply Nat.le_antisymm; [apply (count_singular_values_transpose n m (transpose scaled)) |
                                    apply count_singular_values_transpose];
            destruct s; cbn in *; intros; lra).
      unfold count_singular_values. rewrite Squared, Nat.min_l by (apply Nat.ltb_lt in Wide; lia).
      generalize (count_bounds p blocks Blocks _ Above s (t * t) (wide_pencil_encloses Wide)).
      unfold p, singular_pencil. now rewrite Wide.
    - unfold count_singular_values. rewrite Squared, Nat.min_r by now apply Nat.ltb_ge.
      generalize (count_bounds p blocks Blocks _ Above s (t * t) (tall_pencil_encloses Wide)).
      unfold p, singular_pencil. now rewrite Wide.
  Qed.
End SingularValues.

(** * The exact rank *)

Definition check_exact_rank (x : input) (rank : nat) (blocks : list block) : verdict :=
  let m := row_count x in let n := col_count x in
  require check_finite x else InvalidEntry;
  require is_exactly (bound_singular_values (Nat.min m n) blocks Strict 0%Q) rank else WrongCounts;
  require check_blocks (singular_pencil m n (decode_matrix x) (fun _ => dyadic_one) 1) blocks
    else WrongBasis;
  Valid.

Theorem exact_rank_checker_sound x rank blocks :
  check_exact_rank x rank blocks = Valid -> exact_rank_statement x rank.
Proof.
  unfold check_exact_rank. cbv zeta. invert_tests. intros _. split; [now apply check_finite_sound|].
  apply (bound_singular_values_sound _ _ _ _ (real_entry x) _ _ (decode_matrix_correct x)) in Test1;
    [| intros; rewrite value_one, ?sqrt_1; lra .. | easy].
  rewrite (is_exactly_sound _ _ _ _ _ (Rlt 0) Test1 Test0) by (cbn; intros; lra).
  apply Nat.le_antisymm; apply max_dimension_monotone; intros v V%dot_positive;
    rewrite form_product, nonzero_iff_positive.
  - edestruct dot_nonnegative as [Positive|Zero]; [intros _; exact Positive|].
    unfold Rdiv. rewrite <- Zero, Rmult_0_l, sqrt_0. easy.
  - intros. now apply sqrt_lt_R0, Rdiv_lt_0_compat.
Qed.

Example exact_rank_checker_sound_example :=
  exact_rank_checker_sound (example_input [[1; 2; 3]; [2; 4; 6]])%Z 1
    [Build_block 0 [[1; 0]] [[2; -1]] []]%Z ltac:(now vm_compute).

(** * The rank decision *)

(** [margin] is 1, or else it is above 1 and margin * [unit] is at most [limit]. *)
Definition check_margin (margin : extended_dyadic) (unit : Q) (limit : option Q) : bool :=
  match option_map to_rational margin, limit with
  | None, None => true
  | None, Some _ => Qeq_bool unit 0
  | Some factor, None => Qle_bool 1 factor
  | Some factor, Some l => Qle_bool 1 factor && (Qle_bool factor 1 || Qle_bool (factor * unit) l)
  end.

Lemma check_margin_sound margin unit limit factor : check_margin margin unit (Some limit) = true ->
  0 <= Q2R unit -> 0 <= Q2R limit -> 1 < factor -> is_at_most factor margin ->
  factor * Q2R unit <= Q2R limit.
Proof.
  destruct margin as [margin|]; cbn [check_margin option_map is_at_most].
  - intros [_ [Bound%Qle_bool_imp_le%Qle_Rle|Bound%Qle_bool_imp_le%Qle_Rle]%orb_prop]%andb_prop;
      rewrite ?Q2R_mult, to_rational_correct in Bound; intros; [lra | nra].
  - intros ->%Qeq_bool_eq%Qeq_eqR. lra.
Qed.

Section RankDecision.
  Variable d : rank_decision.

  Definition rational_high : Q := to_rational (tol d) * (1 + to_rational (gap d)).
  Definition rational_low : Q := to_rational (tol d) / (1 + to_rational (gap d)).

  Definition check_decision (bounds : count_oracle) : verdict :=
    let is_nonnegative a := Qle_bool 0 (to_rational a) in
    require is_nonnegative (tol d) && is_nonnegative (gap d) && is_nonnegative (sigma_next d) &&
            match sigma_r d with Some s => is_nonnegative s | None => true end else WrongFields;
    require is_exactly
              (if is_positive (tol d) then bounds Weak rational_high else bounds Strict 0%Q)
              (rank_floor d) else WrongCounts;
    require (if is_positive (tol d) && is_positive (gap d)
             then is_exactly (bounds Strict rational_low) (rank_ceil d)
             else rank_ceil d =? rank_floor d)%nat else WrongCounts;
    require match sigma_r d with
            | Some s => is_zero s || (rank_floor d <=? at_least (bounds Weak (to_rational s)))
            | None => rank_floor d =? 0
            end%nat else WrongBounds;
    require (at_most (bounds Strict (to_rational (sigma_next d))) <=? rank_ceil d)%nat
      else WrongBounds;
    require check_margin (margin_high d) rational_high (option_map to_rational (sigma_r d)) &&
            check_margin (margin_low d) (to_rational (sigma_next d)) (Some rational_low)
              else WrongMargins;
    Valid.

  Lemma check_decision_sound bounds count : is_sound_oracle bounds count ->
    check_decision bounds = Valid -> has_valid_counts d count /\ has_valid_margins d.
  Proof.
    intros Oracle. unfold check_decision. cbv zeta. invert_tests. intros _.
    assert (Nonnegative : forall a, Qle_bool 0 (to_rational a) = true -> 0 <= dyadic_value a)
      by (intros a Sign%Qle_bool_imp_le%Qle_Rle; rewrite to_rational_correct in Sign; lra).
    apply andb_prop in Test
      as [[[Tol%Nonnegative Gap%Nonnegative]%andb_prop Next%Nonnegative]%andb_prop Sigma].
    assert (Factor : Q2R (1 + to_rational (gap d)) = 1 + dyadic_value (gap d))
      by (rewrite Q2R_plus, to_rational_correct; lra).
    assert (High : Q2R rational_high = high_edge d)
      by (unfold rational_high; now rewrite Q2R_mult, Factor, to_rational_correct).
    assert (Low : Q2R rational_low = low_edge d).
    { unfold rational_low. rewrite Q2R_div, Factor, to_rational_correct; [easy|].
      intros Zero%Qeq_eqR. lra. }
    assert (Edges : 0 <= low_edge d <= high_edge d /\
      (0 < dyadic_value (tol d) -> 0 < low_edge d /\
        (0 < dyadic_value (gap d) -> low_edge d < high_edge d)) /\
      (dyadic_value (tol d) <= 0 -> high_edge d = 0) /\
        (dyadic_value (gap d) <= 0 -> low_edge d = high_edge d)).
    { assert (E : dyadic_value (tol d) = low_edge d * (1 + dyadic_value (gap d)))
        by (unfold low_edge; field; lra).
      unfold high_edge. clear - E Tol Gap. assert (0 <= low_edge d) by nra.
      repeat split; intros; nra. }
    clear Factor. destruct (Oracle) as [Monotone Bounds].
    assert (Floor : rank_floor d = count (is_kept d)).
    { destruct (is_positive_spec (tol d)); apply (is_exactly_sound _ _ _ _ _ _ Oracle Test0);
        unfold is_kept; cbn [is_less complement]; intros; lra. }
    split; [split; [easy | split; [|split]]|].
    - destruct (is_positive_spec (tol d)), (is_positive_spec (gap d)); cbn [andb] in Test1;
        [apply (is_exactly_sound _ _ _ _ _ _ Oracle Test1) |
         apply Nat.eqb_eq in Test1; rewrite Test1, Floor; apply Nat.le_antisymm; apply Monotone ..];
        unfold is_not_dropped, is_kept; cbn [is_less complement]; intros; lra.
    - destruct (sigma_r d) as [s|]; [apply Nonnegative in Sigma | now apply Nat.eqb_eq].
      destruct (is_zero_spec s) as [Zero|].
      + rewrite Floor. apply Monotone. unfold is_kept. intros; lra.
      + apply Nat.leb_le in Test2. rewrite Test2. specialize (Bounds Weak (to_rational s)).
        rewrite to_rational_correct in Bounds. cbn [is_less complement] in Bounds.
        rewrite (proj1 (Bounds ltac:(lra))). apply Monotone. cbn [is_less]. intros; lra.
    - apply Nat.leb_le in Test3. rewrite <- Test3, <- to_rational_correct.
      apply (Bounds Strict). now rewrite to_rational_correct.
    - apply andb_prop in Test4 as [MarginHigh MarginLow]. intros factor Above. split; intros Margin.
      + destruct (sigma_r d) as [s|]; [apply Nonnegative in Sigma | easy]. cbn [is_at_most].
        rewrite <- High, <- to_rational_correct.
        apply (check_margin_sound _ _ _ _ MarginHigh); rewrite ?to_rational_correct;
          (assumption || lra).
      + rewrite <- Low, <- to_rational_correct.
        apply (check_margin_sound _ _ _ _ MarginLow); rewrite ?to_rational_correct;
          (assumption || lra).
  Qed.

  Fixpoint is_ascending (first limit : nat) (indices : list nat) : bool :=
    match indices with
    | [] => true
    | j :: tail => negb (j <? first)%nat && (j <? limit)%nat && is_ascending (S j) limit tail
    end.

  Definition check_droppable (m n : nat) (a : dyadic_matrix) (definite : basis) : verdict :=
    let others := list_other_columns d n in let column := Duality.lookup O others in
    require is_ascending 0 n (droppable d) && (length others =? rank_ceil d)%nat
      else WrongDroppable;
    require check_definite (rank_ceil d)
      (compute_gram m (rank_ceil d) (fun i j => a i (column j)) (fun _ => dyadic_one)) definite
      else WrongDroppable;
    Valid.

  Lemma check_droppable_sound x definite :
    check_droppable (row_count x) (col_count x) (decode_matrix x) definite = Valid ->
      has_valid_droppable d x.
  Proof.
    unfold check_droppable, has_valid_droppable. cbv zeta. invert_tests. intros _.
    apply andb_prop in Test as [_ Length%Nat.eqb_eq]. split; [easy|].
    intros v Positive%(check_definite_sound _ _ _ _ Test0). apply nonzero_iff_positive.
    erewrite compute_gram_correct, sum_scale, value_one, Rmult_1_l in Positive; [exact Positive|].
    intros i j I J. apply decode_matrix_correct; [easy|]. rewrite <- Length in J.
    apply (nth_In _ O), filter_In in J as [J%in_seq _]. apply J.
  Qed.

  (** The square of each column's scale. *)
  Definition compute_weights (n : nat) (default : nat -> dyadic) : nat -> dyadic :=
    let given := to_vector (column_scales d) in
    tabulate_vector n (fun j =>
      let square :=
        match column_scales d with [] => default j | _ => dyadic_mul (given j) (given j) end in
      if is_positive square then square else dyadic_one).

  Lemma compute_weights_correct n default real j :
    (j < n)%nat -> dyadic_value (default j) = real j ->
    let weight := dyadic_value (compute_weights n default j) in
    0 < weight /\ column_scale d real j = sqrt weight.
  Proof.
    intros J Default. unfold compute_weights, column_scale. rewrite tabulate_vector_spec by easy.
    cbv zeta.
    set (square := match column_scales d with [] => default j | _ => _ end).
    replace (match column_scales d with [] => real j | _ => _ end) with (dyadic_value square).
    - destruct (is_positive_spec square), Rlt_dec; rewrite ?value_one; split; (reflexivity || lra).
    - unfold square. destruct (column_scales d); [easy|].
      now rewrite value_mul, <- value_zero, map_nth.
  Qed.

  Definition check_matrix_rank (x : input) (denominator : Z) (definite : basis) blocks : verdict :=
    let m := row_count x in let n := col_count x in
    require check_finite x else InvalidEntry;
    require (0 <? denominator)%Z else WrongFields;
    require_valid check_decision (bound_singular_values (Nat.min m n) blocks);
    let a := decode_matrix x in
    let w := compute_weights n (fun j => dyadic_dot m (fun i => a i j) (fun i => a i j)) in
    require check_blocks (singular_pencil m n a w denominator) blocks else WrongBasis;
    check_droppable m n a definite.

  Theorem matrix_rank_checker_sound x denominator definite blocks :
    check_matrix_rank x denominator definite blocks = Valid -> matrix_rank_statement d x.
  Proof.
    unfold check_matrix_rank, matrix_rank_statement. cbv zeta. invert_tests.
    intros Droppable%check_droppable_sound. split; [now apply check_finite_sound|].
    apply (proj1 (and_assoc _ _ _)). split; [|easy]. refine (check_decision_sound _ _ _ Test1).
    set (default := fun j => dyadic_dot _ _ _) in Test2. set (real := fun j => dot _ _ _).
    assert (Weights := fun j J => compute_weights_correct (col_count x) default real j J
      ltac:(apply value_dot; intros; now apply decode_matrix_correct)). cbv zeta in Weights.
    apply (bound_singular_values_sound _ _ _ _ _ _ _ (decode_matrix_correct x)) with (4 := Test2).
    - apply Weights.
    - intros i j J. now rewrite (proj2 (Weights j J)).
    - now apply Z.ltb_lt.
  Qed.

  Definition bound_magnitudes (n : nat) (blocks : list block) : count_oracle := fun s t =>
    Build_count_interval (min_count blocks Above s t + min_count blocks Below s (- t))
      (Nat.min n (max_count n blocks Above s t + max_count n blocks Below s (- t))).

  Lemma bound_magnitudes_sound p blocks a : check_blocks p blocks = true -> encloses p a ->
    let count := count_eigenvalues (order p) a in
    is_sound_oracle (bound_magnitudes (order p) blocks) (fun P =>
      count P + count (fun e => P (- e)%R))%nat.
  Proof.
    intros Blocks Encloses count. split.
    - intros P Q Implies. apply Nat.add_le_mono; apply count_eigenvalues_monotone; auto.
    - intros s t Threshold. cbn [bound_magnitudes at_least at_most].
      assert (Positive := count_bounds p blocks Blocks a Above s t Encloses).
      assert (Negative := count_bounds p blocks Blocks a Below s (- t) Encloses).
      assert (Disjoint := count_eigenvalues_disjoint (order p) a (is_beyond Above s (Q2R t))
        (is_beyond Below s (Q2R (- t))) ltac:(rewrite Q2R_opp; destruct s; cbn in *; intros; lra)).
      replace (count (fun e => _ (- e))) with (count (is_beyond Below s (Q2R (- t))))
        by (rewrite Q2R_opp; apply Nat.le_antisymm; apply count_eigenvalues_monotone; destruct s;
          cbn; intros; lra).
      change (is_less s (Q2R t)) with (is_beyond Above s (Q2R t)). unfold count. lia.
  Qed.

  Definition check_gram_rank (x : input) (definite : basis) (blocks : list block) : verdict :=
    let n := row_count x in
    require_valid check_symmetric_input x;
    require_valid check_decision (bound_magnitudes n blocks);
    let a := decode_matrix (mirror_lower x) in
    require check_blocks (symmetric_pencil n a (compute_weights n (fun j => a j j))) blocks
      else WrongBasis;
    check_droppable n (col_count x) a definite.

  Theorem gram_rank_checker_sound x definite blocks :
    check_gram_rank x definite blocks = Valid -> gram_rank_statement d x.
  Proof.
    unfold check_gram_rank, gram_rank_statement. cbv zeta. invert_tests.
    intros Droppable%(check_droppable_sound (mirror_lower x)).
    apply check_symmetric_input_sound in Test as [Finite Entries]. split; [easy|].
    apply (proj1 (and_assoc _ _ _)). split; [|easy]. refine (check_decision_sound _ _ _ Test0).
    apply (bound_magnitudes_sound _ _ _ Test1).
    assert (Weights := fun j J => compute_weights_correct (row_count x) (fun j => _ j j)
      (fun j => real_entry (mirror_lower x) j j) j J (Entries j j J J)). cbv zeta in Weights.
    apply (symmetric_pencil_encloses _ _ _ _ _ Entries); [apply Weights|].
    intros i j I J. now rewrite (proj2 (Weights i I)), (proj2 (Weights j J)).
  Qed.
End RankDecision.

(** With tol 1/4 and gap 1, one value is at least 1 and the other is 0. *)
Local Definition example_decision : rank_decision :=
  Build_rank_decision (Build_dyadic 1 (-2)) dyadic_one [] 1 1 (Some dyadic_one) dyadic_zero
    (Some (of_integer 2)) None [1%nat].
Local Definition example_blocks :=
  [Build_block 0 [[2; 1]] [[2; -1]] []; Build_block 1 [[2; 1]] [] []]%Z.

Example matrix_rank_checker_sound_example :=
  matrix_rank_checker_sound example_decision (example_input [[1; 2]; [2; 4]; [3; 6]])%Z 1 [[1]]%Z
    example_blocks ltac:(now vm_compute).

Example gram_rank_checker_sound_example :=
  gram_rank_checker_sound example_decision (example_input [[1; 2]; [2; 4]])%Z [[1]]%Z
    example_blocks ltac:(now vm_compute).
