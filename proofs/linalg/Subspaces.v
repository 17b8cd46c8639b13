(** The largest dimension of a subspace on which a property holds, and the counts of eigenvalues and
    singular values that it defines. *)
From Coq Require Import Classical.
From Verikern Require Export Norms MatrixStatement.

Lemma nonzero_or_zero k c : nonzero k c \/ equal_on k c (fun _ => 0).
Proof.
  induction k as [|k [(i & I & N)|Z]]; [now right | left; exists i; auto |].
  destruct (Req_dec (c k) 0); [right | left; exists k; auto].
  intros i I. destruct (Nat.eq_dec i k) as [->|]; [easy | apply Z; lia].
Qed.

Lemma dot_zero n x y : equal_on n y (fun _ => 0) -> dot n x y = 0.
Proof. intros Z. apply sum_zero; intros i ->%Z; ring. Qed.

Lemma nonzero_iff_positive n v : nonzero n v <-> 0 < dot n v v.
Proof.
  split; [apply dot_positive|]. destruct (nonzero_or_zero n v) as [| ->%(dot_zero n v)];
    [easy | lra].
Qed.

(** The first [k] columns of [a], then those of [b]. *)
Definition join_columns (k : nat) (a b : matrix) : matrix :=
  fun i j => if (j <? k)%nat then a i j else b i (j - k)%nat.

Lemma matvec_join_columns k l a b c i :
  matvec (k + l) (join_columns k a b) c i = matvec k a c i + matvec l b (fun j => c (k + j)%nat) i.
Proof.
  unfold matvec, dot, join_columns. rewrite sum_split.
  f_equal; apply sum_ext; intros j J; case Nat.ltb_spec; try lia; intros; do 2 f_equal. lia.
Qed.

Lemma nonzero_split k l c : nonzero (k + l) c -> nonzero k c \/ nonzero l (fun j => c (k + j)%nat).
Proof.
  intros (j & J & C). destruct (Nat.lt_ge_cases j k); [left; now exists j | right].
  exists (j - k)%nat. replace (k + (j - k))%nat with j by lia. split; [lia | easy].
Qed.

Lemma subspaces_intersect n k l a b : (n < k + l)%nat ->
  exists c d, (nonzero k c \/ nonzero l d) /\ equal_on n (matvec k a c) (matvec l b d).
Proof.
  intros Greater. pose (row := join_columns k a b).
  destruct (underdetermined (k + l) (map row (seq 0 n))) as (c & C%nonzero_split & Solves);
    [now rewrite map_length, seq_length|].
  exists c, (fun j => -1 * c (k + j)%nat). split.
  - destruct C as [|(j & J & C)]; [now left | right]. exists j. split; [easy | lra].
  - intros i I. specialize (Solves (row i) (in_map _ _ _ (proj2 (in_seq n 0 i) ltac:(lia)))).
    change (matvec (k + l) (join_columns k a b) c i = 0) in Solves.
    rewrite matvec_join_columns in Solves. unfold matvec at 2, dot.
    rewrite (sum_ext l _ (fun j => -1 * (b i j * c (k + j)%nat))), sum_scale by (intros j _; ring).
    unfold matvec, dot in *. lra.
Qed.

Lemma disjoint_subspaces n (P Q : vector -> Prop) k l :
  (forall v, nonzero n v -> P v -> Q v -> False) ->
  holds_on_subspace n P k -> holds_on_subspace n Q l -> (k + l <= n)%nat.
Proof.
  intros Disjoint [a A] [b B]. apply Nat.nlt_ge.
  intros (c & d & Nonzero & Equal)%(subspaces_intersect n k l a b).
  assert (A' := fun C => A c (matvec k a c) C (fun _ _ => eq_refl)).
  assert (B' := fun D => B d (matvec k a c) D Equal).
  destruct (nonzero_or_zero k c) as [C|C], (nonzero_or_zero l d) as [D|D].
  - destruct (A' C), (B' D). eauto.
  - destruct (A' C) as [(i & I & N) _]. apply N. rewrite (Equal i I). now apply dot_zero.
  - destruct (B' D) as [(i & I & N) _]. now apply N, dot_zero.
  - now destruct Nonzero as [(j & J%C & ?)|(j & J%D & ?)].
Qed.

Lemma zero_subspace n P : holds_on_subspace n P 0.
Proof. exists (fun _ _ => 0). now intros c v (j & J & _). Qed.

Lemma max_dimension_attained n P : holds_on_subspace n P (max_dimension n P).
Proof.
  unfold max_dimension. generalize (zero_subspace n P). generalize (holds_on_subspace n P).
  intros Q Zero. induction n; cbn [largest]; [easy|].
  destruct ClassicalDedekindReals.sig_not_dec; [now apply NNPP | easy].
Qed.

Lemma max_dimension_maximal n P k : holds_on_subspace n P k -> (k <= max_dimension n P)%nat.
Proof.
  intros K. assert (Bound : (k + 0 <= n)%nat)
    by (apply (disjoint_subspaces n P (fun _ => False)); auto using zero_subspace).
  unfold max_dimension. revert K. generalize (holds_on_subspace n P). intros Q K.
  induction n; cbn [largest]; [lia|]. destruct ClassicalDedekindReals.sig_not_dec; [lia|].
  destruct (Nat.eq_dec k (S n)); [now subst | apply IHn; lia].
Qed.

Lemma max_dimension_disjoint n (P Q : vector -> Prop) :
  (forall v, nonzero n v -> P v -> Q v -> False) ->
    (max_dimension n P + max_dimension n Q <= n)%nat.
Proof. intros D. apply (disjoint_subspaces n P Q _ _ D); apply max_dimension_attained. Qed.

Lemma max_dimension_monotone n (P Q : vector -> Prop) :
  (forall v, nonzero n v -> P v -> Q v) -> (max_dimension n P <= max_dimension n Q)%nat.
Proof.
  intros Implies. apply max_dimension_maximal.
  destruct (max_dimension_attained n P) as [basis Holds].
  exists basis. intros c v C V. destruct (Holds c v C V). auto.
Qed.

(** The m-by-n matrix [t] maps each subspace on which [P] holds to one on which [Q] holds. *)
Lemma max_dimension_image m n t (P Q : vector -> Prop) :
  (forall v w, nonzero n v -> P v -> equal_on m w (matvec n t v) -> nonzero m w /\ Q w) ->
  (max_dimension n P <= max_dimension m Q)%nat.
Proof.
  intros Image. apply max_dimension_maximal. destruct (max_dimension_attained n P) as [basis Holds].
  exists (product n t basis). intros c w C W. destruct (Holds c _ C (fun _ _ => eq_refl)) as [V PV].
  apply (Image _ w V PV). intros i I. now rewrite (W i I), matvec_product.
Qed.

Lemma max_dimension_positive n P : (1 <= max_dimension n P)%nat -> exists v, nonzero n v /\ P v.
Proof.
  intros Positive. destruct (max_dimension_attained n P) as [basis Holds]. eexists.
  apply (Holds (fun _ => 1)); [exists O; split; [lia | lra] | intros i _; reflexivity].
Qed.

Lemma max_dimension_full n P v : (n <= max_dimension n P)%nat -> nonzero n v -> P v.
Proof.
  intros Full (i & I & V). destruct (max_dimension_attained n P) as [basis Holds].
  set (k := max_dimension n P) in *.
  destruct (subspaces_intersect n k 1 basis (fun i _ => v i) ltac:(lia)) as
    (c & d & Nonzero & Equal).
  assert (Multiple : equal_on n (matvec k basis c) (fun i => v i * d O))
    by (intros j ->%Equal; apply Rplus_0_l).
  assert (D : d O <> 0).
  { destruct Nonzero as [C|([|] & J & D)]; [intros Zero | easy | lia].
    destruct (Holds c _ C (fun _ _ => eq_refl)) as [(j & J%Multiple & N) _]. nra. }
  assert (Combination : equal_on n v (matvec k basis (fun j => / d O * c j))).
  { intros j J%Multiple. unfold matvec, dot in *.
    rewrite (sum_ext k _ (fun t => / d O * (basis j t * c t))), sum_scale, J by (intros t _; ring).
    now field. }
  apply (Holds _ v) in Combination as Result; [easy|].
  destruct (nonzero_or_zero k (fun j => / d O * c j)) as [|Zero]; [easy|].
  elim V. rewrite (Combination i I). now apply dot_zero.
Qed.

Lemma count_eigenvalues_monotone n a (P Q : R -> Prop) :
  (forall s, P s -> Q s) -> (count_eigenvalues n a P <= count_eigenvalues n a Q)%nat.
Proof. intros Implies. apply max_dimension_monotone. auto. Qed.

Lemma count_eigenvalues_disjoint n a (P Q : R -> Prop) :
  (forall s, P s -> Q s -> False) -> (count_eigenvalues n a P + count_eigenvalues n a Q <= n)%nat.
Proof. intros Disjoint. apply max_dimension_disjoint. eauto. Qed.

Lemma form_product m n a v :
  form n (product m (transpose a) a) v = dot m (matvec n a v) (matvec n a v).
Proof.
  unfold form. rewrite (dot_adjoint m n a), dot_comm. apply dot_ext; [|easy].
  intros i _. apply matvec_product.
Qed.

(** A matrix maps a subspace that it stretches to one that its transpose stretches no less. *)
Lemma count_singular_values_transpose m n a (P : R -> Prop) :
  ~ P 0 -> (forall s t, s <= t -> P s -> P t) ->
  (count_singular_values m n a P <= count_singular_values n m (transpose a) P)%nat.
Proof.
  intros NotZero Upward. apply (max_dimension_image m n a). intros v w V%dot_positive Stretched W.
  rewrite form_product in *. rewrite <- (dot_ext m w _ w _ W W) in Stretched.
  assert (Positive : 0 < dot m w w).
  { destruct (dot_nonnegative m w) as [|Zero]; [easy|]. unfold Rdiv in Stretched.
    now rewrite <- Zero, Rmult_0_l, sqrt_0 in Stretched. }
  split; [now apply nonzero_iff_positive|]. revert Stretched. apply Upward, sqrt_le_1_alt.
  assert (Bound := cauchy_schwarz_squared n (matvec m (transpose a) w) v).
  rewrite <- dot_adjoint, <- (dot_ext m w w w _ (fun _ _ => eq_refl) W) in Bound.
  apply Rmult_le_reg_r with (dot n v v * dot m w w); [nra|]. field_simplify; lra.
Qed.
