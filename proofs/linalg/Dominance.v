(** The two tests of a matrix certificate, in real numbers: diagonal dominance of a form on a list
    of vectors, and kernel vectors in echelon form. Each gives a subspace on which the form has a
    sign. *)
From Verikern Require Export Norms Subspaces.

(** The rows of [basis] are the vectors. *)
Definition combine_vectors (k : nat) (basis : matrix) (c : vector) : vector :=
  matvec k (transpose basis) c.

(** The matrix of the form of [a] on the span of [basis]. *)
Definition restrict_form n (a basis : matrix) : matrix :=
  fun i j => dot n (basis i) (matvec n a (basis j)).

(** Strict diagonal dominance, with a positive diagonal. *)
Definition is_dominant k (b : matrix) : Prop :=
  forall i, (i < k)%nat -> sum k (absolute (b i)) < 2 * b i i.

(** Each vector is nonzero at an index where all later ones are zero. *)
Definition is_echelon n k (basis : matrix) : Prop :=
  forall j, (j < k)%nat ->
    exists i, (i < n)%nat /\ basis j i <> 0 /\ forall l, (j < l < k)%nat -> basis l i = 0.

Definition is_in_kernel n (a : matrix) k (basis : matrix) : Prop :=
  forall j i, (j < k)%nat -> (i < n)%nat -> matvec n a (basis j) i = 0.

Lemma dot_symmetric n a x y : symmetric n a -> dot n x (matvec n a y) = dot n y (matvec n a x).
Proof.
  intros S. rewrite dot_adjoint, dot_comm. apply dot_ext; [easy|]. intros i I.
  apply dot_ext; [|easy]. intros j J. now apply S.
Qed.

Lemma dot_combine_vectors n k basis c x :
  dot n x (combine_vectors k basis c) = dot k (fun j => dot n x (basis j)) c.
Proof.
  unfold combine_vectors. rewrite dot_adjoint. apply dot_ext; [|easy]. intros j _. apply dot_comm.
Qed.

Lemma form_restrict n a k basis c : symmetric n a ->
  form n a (combine_vectors k basis c) = form k (restrict_form n a basis) c.
Proof.
  intros S. unfold form. rewrite dot_comm, dot_combine_vectors, dot_comm. apply dot_ext; [easy|].
  intros i _. rewrite dot_comm, (dot_symmetric _ _ _ _ S), dot_comm, dot_combine_vectors.
  apply dot_ext; [|easy]. intros j _. rewrite dot_comm. now apply dot_symmetric.
Qed.

Lemma dominant_positive k b c : symmetric k b -> is_dominant k b -> nonzero k c -> 0 < form k b c.
Proof.
  intros S Dominant (t & T & C). pose (weight i j := c i * c i * Rabs (b i j)).
  assert (Row : forall i, (i < k)%nat ->
    c i * c i * (2 * b i i) + - / 2 * (sum k (weight i) + sum k (fun j => weight j i)) <=
    c i * matvec k b c i).
  { intros i I. rewrite <- (matvec_diagonal k (fun i => c i * c i) (fun _ => 2 * b i i) i I).
    unfold matvec, dot. rewrite <- sum_add, <- !sum_scale, <- sum_add. apply sum_le; intros j J.
    unfold weight, diagonal. rewrite (S j i J I). case Nat.eqb_spec; [intros -> | intros _].
    - generalize (Rle_abs (b i i)). nra.
    - generalize (Rle_0_sqr (c i + c j)) (Rle_0_sqr (c i - c j)). unfold Rsqr. intros.
      split_Rabs; nra. }
  apply Rlt_le_trans with (2 := sum_le _ _ _ Row).
  rewrite sum_add, sum_scale, sum_add, <- (sum_swap k k weight).
  replace (_ + _) with (sum k (fun i => c i * c i * (2 * b i i - sum k (absolute (b i))))).
  - apply sum_positive with t; [intros i ?%Dominant; nra | easy |].
    apply Dominant in T. apply Rmult_lt_0_compat; nra.
  - rewrite (sum_ext k _ (fun i => c i * c i * (2 * b i i) + -1 * sum k
      (weight i))), sum_add, sum_scale; [lra|].
    intros i _. unfold weight, absolute. rewrite sum_scale. ring.
Qed.

Lemma echelon_independent n k basis c : is_echelon n k basis ->
  equal_on n (combine_vectors k basis c) (fun _ => 0) -> equal_on k c (fun _ => 0).
Proof.
  intros Echelon Zero j. induction j as [j IH] using Wf_nat.lt_wf_ind. intros J.
  destruct (Echelon j J) as (i & I%Zero & Pivot & Later).
  unfold combine_vectors, matvec, dot, transpose in I. rewrite (sum_single _ _ j J) in I; [nra|].
  intros l L Other. destruct (Nat.lt_ge_cases l j); [rewrite (IH l) | rewrite Later]; (lia || ring).
Qed.

Lemma form_add n a x c y : symmetric n a ->
  form n a (fun i => x i + c * y i) = form n a x + 2 * c * dot n x (matvec n a y) +
    c * c * form n a y.
Proof.
  intros S. unfold form. set (s := fun i => _).
  assert (Linear : forall w, dot n s w = dot n x w + c * dot n y w)
    by (intros w; rewrite (dot_comm n s), (dot_comm n x), (dot_comm n y); apply dot_linear).
  rewrite Linear, (dot_symmetric _ _ x s S), (dot_symmetric _ _ y s S), (Linear (matvec n a x)).
  rewrite (Linear (matvec n a y)), (dot_symmetric _ _ y x S). ring.
Qed.

Lemma form_zero n a v : equal_on n v (fun _ => 0) -> form n a v = 0.
Proof. intros Zero. unfold form. rewrite dot_comm. now apply dot_zero. Qed.

Section Subspaces.
  Variables (n k : nat) (a basis : matrix).
  Hypothesis Symmetric : symmetric n a.
  Hypothesis Dominant : is_dominant k (restrict_form n a basis).

  Local Lemma combination_positive c : nonzero k c -> 0 < form n a (combine_vectors k basis c).
  Proof.
    rewrite form_restrict by easy. apply dominant_positive; [|easy].
    intros i j _ _. now apply dot_symmetric.
  Qed.

  Lemma dominant_subspace : holds_on_subspace n (fun v => 0 < form n a v) k.
  Proof.
    exists (transpose basis). intros c v C%combination_positive V.
    unfold combine_vectors in C. rewrite <- (form_ext _ _ _ _ V) in C. split; [|easy].
    destruct (nonzero_or_zero n v) as [|Zero%(form_zero n a)]; [easy | lra].
  Qed.

  Lemma semidefinite_subspace z kernel : is_in_kernel n a z kernel -> is_echelon n z kernel ->
    holds_on_subspace n (fun v => 0 <= form n a v) (k + z).
  Proof.
    intros Kernel Echelon. exists (join_columns k (transpose basis) (transpose kernel)).
    intros c v C%nonzero_split V. set (d := fun i => c (k + i)%nat) in *.
    pose (x := combine_vectors k basis c). pose (y := combine_vectors z kernel d).
    assert (Split : equal_on n v (fun i => x i + 1 * y i))
      by (intros i I; now rewrite (V i I), matvec_join_columns, Rmult_1_l).
    assert (Annihilates : forall w, dot n w (matvec n a y) = 0).
    { intros w. apply dot_zero. intros i I. unfold matvec, y. rewrite dot_combine_vectors, dot_comm.
      apply dot_zero. intros t T. now apply Kernel. }
    assert (Equal : form n a v = form n a x).
    { rewrite (form_ext _ _ _ _ Split), form_add by easy. unfold form at 2.
      rewrite !Annihilates. ring. }
    destruct (nonzero_or_zero k c) as [Positive%combination_positive|Zero].
    - fold x in Positive. split; [|lra].
      destruct (nonzero_or_zero n v) as [|?%(form_zero n a)]; [easy | lra].
    - assert (X : forall i, x i = 0) by (intros; now apply dot_zero).
      split; [|rewrite Equal, form_zero; [lra | now intros i _]].
      destruct (nonzero_or_zero n v) as [|ZeroV]; [easy | exfalso].
      destruct C as [(j & J%Zero & ?)|(j & J & D)]; [easy|]. apply D.
      apply (echelon_independent n z kernel d Echelon); [|easy]. intros i I.
      generalize (Split i I). rewrite (ZeroV i I), X. fold y. lra.
  Qed.
End Subspaces.
