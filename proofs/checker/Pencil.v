(** Bounds on how many eigenvalues of a symmetric pencil lie beyond a threshold, from the blocks of
    a matrix certificate. *)
From Coq Require Export QArith Qreals.
From Verikern Require Export Dyadic Dominance Verdict.
Open Scope R_scope.

(** A list of integer vectors. *)
Definition basis := list (list Z).

Definition to_basis_matrix (vectors : basis) : dyadic_matrix :=
  to_matrix (map (map of_integer) vectors).

(** [a] is symmetric, and its form on [vectors] is strictly diagonally dominant. *)
Definition check_dominant (n : nat) (a : dyadic_matrix) (vectors : basis) : bool :=
  let k := length vectors in let v := to_basis_matrix vectors in
  let image := tabulate k n (fun j i => dyadic_dot n (a i) (v j)) in
  let check_row i :=
    let entry j := dyadic_dot n (v i) (image j) in
    is_positive (dyadic_sub (dyadic_mul (of_integer 2) (entry i))
                            (dyadic_sum k (fun j => dyadic_abs (entry j)))) in
  check_below n (fun i => check_below n (fun j => is_zero (dyadic_sub (a i j) (a j i)))) &&
  check_below k check_row.

(** [vectors] are in the kernel of [a], and in echelon form. *)
Definition check_kernel (n : nat) (a : dyadic_matrix) (vectors : basis) : bool :=
  let k := length vectors in let v := to_basis_matrix vectors in
  let is_pivot j i :=
    negb (is_zero (v j i)) && check_below k (fun l => negb (j <? l)%nat || is_zero (v l i)) in
  check_below k (fun j => check_below n (fun i => is_zero (dyadic_dot n (a i) (v j)))) &&
  check_below k (fun j => existsb (is_pivot j) (seq 0 n)).

Definition check_definite (n : nat) (a : dyadic_matrix) (vectors : basis) : bool :=
  (length vectors =? n)%nat && check_dominant n a vectors.

(** The pencil (G, diag(weights)), where G lies between the two matrices. *)
Record pencil := {
  order : nat;
  lower_matrix : dyadic_matrix;
  upper_matrix : dyadic_matrix;
  weights : nat -> dyadic }.

Record block := { shift : Q; above : basis; equal : basis; below : basis }.

Inductive direction := Above | Below.
Inductive strictness := Strict | Weak.

Definition reverse (d : direction) := match d with Above => Below | Below => Above end.
Definition complement (s : strictness) := match s with Strict => Weak | Weak => Strict end.
Definition get_basis (d : direction) (b : block) :=
  match d with Above => above b | Below => below b end.

(** A positive multiple of G - s D for [Above], and of s D - G for [Below]. *)
Definition shift_pencil (p : pencil) (d : direction) (s : Q) : dyadic_matrix :=
  let scale a := dyadic_mul (of_integer (Zpos (Qden s))) a in
  let offset i j :=
    if (j =? i)%nat then dyadic_mul (of_integer (Qnum s)) (weights p i) else dyadic_zero in
  tabulate (order p) (order p) (fun i j =>
    match d with
    | Above => dyadic_sub (scale (lower_matrix p i j)) (offset i j)
    | Below => dyadic_sub (offset i j) (scale (upper_matrix p i j))
    end).

Definition check_block (p : pencil) (b : block) (d : direction) : bool :=
  let a := shift_pencil p d (shift b) in
  check_dominant (order p) a (get_basis d b) && check_kernel (order p) a (equal b).

Definition check_blocks (p : pencil) (blocks : list block) : bool :=
  forallb (fun b => check_block p b Above && check_block p b Below) blocks.

Definition count_in_block (d : direction) (s : strictness) (threshold : Q) (b : block) : nat :=
  match (match d with Above => shift b ?= threshold | Below => threshold ?= shift b end)%Q, s with
  | Lt, _ => 0
  | Eq, Strict => length (get_basis d b)
  | _, _ => length (get_basis d b) + length (equal b)
  end.

(** Bounds on the number of eigenvalues beyond [threshold]. *)
Definition min_count (blocks : list block) (d : direction) (s : strictness) (threshold : Q) : nat :=
  list_max (map (count_in_block d s threshold) blocks).

Definition max_count (n : nat) blocks (d : direction) (s : strictness) (threshold : Q) : nat :=
  n - min_count blocks (reverse d) (complement s) threshold.

Definition is_less (s : strictness) (a b : R) : Prop :=
  match s with Strict => a < b | Weak => a <= b end.

Definition is_beyond (d : direction) (s : strictness) (threshold value : R) : Prop :=
  match d with Above => is_less s threshold value | Below => is_less s value threshold end.

Lemma check_dominant_sound n a vectors : check_dominant n a vectors = true ->
  symmetric n (real_matrix a) /\
  is_dominant (length vectors)
    (restrict_form n (real_matrix a) (real_matrix (to_basis_matrix vectors))).
Proof.
  unfold check_dominant. set (v := to_basis_matrix vectors). set (image := tabulate _ _ _).
  intros [Symmetric Dominant]%andb_prop. split.
  - intros i j I J. generalize (check_below_spec _ _ (check_below_spec _ _ Symmetric i I) j J).
    case is_zero_spec; [|easy]. rewrite value_sub. unfold real_matrix. lra.
  - intros i I. assert (Entry : forall j, (j < length vectors)%nat ->
      dyadic_value (dyadic_dot n (v i) (image j)) =
        restrict_form n (real_matrix a) (real_matrix v) i j).
    { intros j J. apply value_dot; [easy|]. intros t T. unfold image. rewrite tabulate_spec by easy.
      now apply value_dot. }
    generalize (check_below_spec _ _ Dominant i I). case is_positive_spec; [|easy].
    rewrite value_sub, value_mul, value_integer, (Entry i I).
    rewrite (value_sum _ _ (absolute (restrict_form n (real_matrix a) (real_matrix v) i))); [lra|].
    intros j J. now rewrite value_abs, Entry.
Qed.

Lemma check_kernel_sound n a vectors : let v := real_matrix (to_basis_matrix vectors) in
  check_kernel n a vectors = true ->
  is_in_kernel n (real_matrix a) (length vectors) v /\ is_echelon n (length vectors) v.
Proof.
  intros v [Kernel Echelon]%andb_prop. split.
  - intros j i J I. generalize (check_below_spec _ _ (check_below_spec _ _ Kernel j J) i I).
    case is_zero_spec; [|easy]. intros <- _. symmetry. now apply value_dot.
  - intros j J. assert (Pivot := check_below_spec _ _ Echelon j J).
    apply existsb_exists in Pivot as (i & I%in_seq & [Pivot Later]%andb_prop).
    exists i. split; [lia|]. split; [revert Pivot; now case is_zero_spec|]. intros l [L K].
    generalize (check_below_spec _ _ Later l K). rewrite (proj2 (Nat.ltb_lt _ _) L).
    now case is_zero_spec.
Qed.

Lemma check_definite_sound n a vectors v :
  check_definite n a vectors = true -> nonzero n v -> 0 < form n (real_matrix a) v.
Proof.
  intros [Length%Nat.eqb_eq [Symmetric Dominant]%check_dominant_sound]%andb_prop.
  apply (max_dimension_full n (fun v => 0 < form n (real_matrix a) v)), max_dimension_maximal.
  rewrite Length in Dominant. exact (dominant_subspace _ _ _ _ Symmetric Dominant).
Qed.

Section Pencil.
  Variables (p : pencil) (blocks : list block).
  Hypothesis Blocks : check_blocks p blocks = true.
  Let n := order p.

  Definition weight_form (v : vector) : R :=
    form n (diagonal (fun i => dyadic_value (weights p i))) v.

  Definition excess (d : direction) (t : R) (v : vector) : R :=
    match d with
    | Above => form n (real_matrix (lower_matrix p)) v - t * weight_form v
    | Below => t * weight_form v - form n (real_matrix (upper_matrix p)) v
    end.

  Local Lemma shift_pencil_correct d s v :
    form n (real_matrix (shift_pencil p d s)) v = IZR (Zpos (Qden s)) * excess d (Q2R s) v.
  Proof.
    pose (sign := match d with Above => 1 | Below => -1 end).
    pose (g := real_matrix match d with Above => lower_matrix p | Below => upper_matrix p end).
    rewrite (form_represents n _ (fun i j => sign * IZR (Zpos (Qden s)) * g i j +
      - sign * IZR (Qnum s) * diagonal (fun i => dyadic_value (weights p i)) i j)).
    - rewrite (form_linear n (fun i j => _ * g i j)), form_scale.
      unfold excess, weight_form, Q2R, sign, g.
      destruct d; field; now apply not_0_IZR.
    - intros i j I J. unfold shift_pencil, diagonal, sign, g, real_matrix.
      rewrite tabulate_spec by easy.
      destruct d, (j =? i)%nat; autorewrite with dyadic; ring.
  Qed.

  Lemma min_count_sound d s t : (forall v, nonzero n v -> is_less s 0 (weight_form v)) ->
    (min_count blocks d s t <= max_dimension n (fun v => is_less s 0 (excess d (Q2R t) v)))%nat.
  Proof.
    intros Weights. apply list_max_le, Forall_forall. intros ? (b & <- & B)%in_map_iff.
    assert (Check : check_block p b d = true).
    { apply (proj1 (forallb_forall _ _) Blocks), andb_prop in B. now destruct d. }
    apply andb_prop in Check
      as [[Symmetric Dominant]%check_dominant_sound [Kernel Echelon]%check_kernel_sound].
    assert (Definite := max_dimension_maximal _ _ _ (dominant_subspace _ _ _ _ Symmetric Dominant)).
    assert (Semidefinite := max_dimension_maximal _ _ _
      (semidefinite_subspace _ _ _ _ Symmetric Dominant _ _ Kernel Echelon)).
    clear Symmetric Dominant Kernel Echelon.
    assert (Denominator : 0 < IZR (Zpos (Qden (shift b)))) by now apply IZR_lt.
    assert (Unscale :
      forall s v, is_less s 0 (form n (real_matrix (shift_pencil p d (shift b))) v) ->
                                  is_less s 0 (excess d (Q2R (shift b)) v))
      by (intros [|] v; rewrite shift_pencil_correct; cbn [is_less]; nra).
    unfold count_in_block.
    destruct d; (case Qcompare_spec; [intros Order%Qeq_eqR | lia | intros Order%Qlt_Rlt]);
      destruct s; (apply (Nat.le_trans _ _ _ Definite) || apply (Nat.le_trans _ _ _ Semidefinite));
      apply max_dimension_monotone; intros v V%Weights Sign;
      (apply (Unscale Strict) in Sign || apply (Unscale Weak) in Sign);
        cbn [is_less excess] in *; nra.
  Qed.

  (** The eigenvalues of the pencil are those of the matrix [a] = D^-1/2 G D^-1/2. *)
  Definition encloses (a : matrix) : Prop :=
    (forall i, (i < n)%nat -> 0 < dyadic_value (weights p i)) /\
    forall v, let w i := sqrt (dyadic_value (weights p i)) * v i in
      form n (real_matrix (lower_matrix p)) v <= form n a w <=
        form n (real_matrix (upper_matrix p)) v.

  Lemma count_bounds a d s t : encloses a ->
    (min_count blocks d s t <= count_eigenvalues n a (is_beyond d s (Q2R t)) <=
      max_count n blocks d s t)%nat.
  Proof.
    intros [Positive Between]. pose (root i := sqrt (dyadic_value (weights p i))).
    assert (Weight :
      forall v, weight_form v = dot n (fun i => root i * v i) (fun i => root i * v i)).
    { intros v. unfold weight_form. rewrite form_diagonal. apply sum_ext. intros i I%Positive.
      rewrite <- (sqrt_sqrt (dyadic_value _)) by lra. unfold root. ring. }
    assert (Definite : forall v, nonzero n v -> 0 < weight_form v).
    { intros v (i & I & V). rewrite Weight. apply dot_positive. exists i. split; [easy|].
      apply Positive, sqrt_lt_R0 in I. unfold root. nra. }
    assert (Lower :
      forall d s, (min_count blocks d s t <= count_eigenvalues n a (is_beyond d s (Q2R t)))%nat).
    { clear d s. intros d s. etransitivity.
      { apply min_count_sound. intros v V%Definite. destruct s; cbn; lra. }
      apply (max_dimension_image n n (diagonal root)). intros v w V%Definite Excess Image.
      assert (W : equal_on n w (fun i => root i * v i))
        by (intros i I; now rewrite (Image i I), matvec_diagonal).
      rewrite nonzero_iff_positive, (form_ext _ _ _ _ W), (dot_ext _ _ _ _ _ W W), <- Weight.
      split; [easy|]. specialize (Between v). cbv zeta in Between. unfold root.
      set (value := form n a _) in *.
      assert (Quotient : value = value / weight_form v * weight_form v) by (field; lra).
      revert Quotient. generalize (value / weight_form v). intros q Quotient. clearbody value.
      clear - Quotient Between Excess V. destruct d, s; cbn [is_beyond is_less excess] in *; nra. }
    split; [apply Lower|]. unfold max_count. specialize (Lower (reverse d) (complement s)).
    enough (count_eigenvalues n a (is_beyond d s (Q2R t)) +
            count_eigenvalues n a (is_beyond (reverse d) (complement s) (Q2R t)) <= n)%nat by lia.
    apply count_eigenvalues_disjoint. destruct d, s; cbn; intros; lra.
  Qed.
End Pencil.
