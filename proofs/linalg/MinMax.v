(** The min-max definition [count_eigenvalues] counts the eigenvalues of any spectral decomposition.
    R. A. Horn and C. R. Johnson, "Matrix Analysis", 2nd edition, 2013, section 4.2. *)
From Coq Require Import Classical.
From Verikern Require Export Dominance.

Definition is_half_line (P : R -> Prop) : Prop :=
  exists sign, forall s t, 0 <= sign * (t - s) -> P s -> P t.

Section Spectrum.
  (** The rows of [vectors] are orthonormal eigenvectors, for the eigenvalues [values]. *)
  Variables (n : nat) (a vectors : matrix) (values : vector).
  Hypothesis Symmetric : symmetric n a.
  Hypothesis Orthonormal : forall i j, (i < n)%nat -> (j < n)%nat ->
    dot n (vectors i) (vectors j) = diagonal (fun _ => 1) i j.
  Hypothesis Eigenvectors : forall i, (i < n)%nat ->
    equal_on n (matvec n a (vectors i)) (fun j => values i * vectors i j).

  Local Lemma eigenvector_subspace (P : R -> Prop) l : is_half_line P -> NoDup l ->
    (forall i, In i l -> (i < n)%nat /\ P (values i)) -> (length l <= count_eigenvalues n a P)%nat.
  Proof.
    intros [sign HalfLine] Distinct Selected. apply max_dimension_maximal.
    set (k := length l). pose (basis j := vectors (nth j l O)).
    pose (value j := values (nth j l O)).
    assert (Index := fun j (J : (j < k)%nat) => Selected _ (nth_In l O J)).
    assert (Products : forall i j, (i < k)%nat -> (j < k)%nat ->
      dot n (basis i) (basis j) = diagonal (fun _ => 1) i j).
    { intros i j I J. unfold basis. rewrite Orthonormal by now apply Index. unfold diagonal.
      destruct (Nat.eqb_spec j i) as [->|Other]; [now rewrite Nat.eqb_refl|].
      case Nat.eqb_spec; [|easy]. now intros Equal%(proj1 (NoDup_nth l O) Distinct). }
    exists (transpose basis). intros c v C V. fold (combine_vectors k basis c) in V.
    assert (Length : dot n v v = dot k c c).
    { rewrite (dot_ext _ _ _ _ _ V V), dot_combine_vectors. apply dot_ext; [|easy]. intros i I.
      rewrite dot_comm, dot_combine_vectors, <- (Rmult_1_l (c i)).
      rewrite <- (matvec_diagonal k (fun _ => 1) c i I). apply dot_ext; [|easy].
      intros j J. now apply Products. }
    assert (Form : form n a v = sum k (fun j => value j * (c j * c j))).
    { rewrite (form_ext _ _ _ _ V), form_restrict, <- form_diagonal by easy. apply form_entries.
      intros i I j J. transitivity (value j * dot n (basis i) (basis j)).
      - unfold dot. rewrite <- sum_scale. apply sum_ext. intros t T. unfold basis at 2.
        rewrite (Eigenvectors _ (proj1 (Index j J)) t T). unfold value, basis. ring.
      - rewrite Products by easy. unfold diagonal. case Nat.eqb_spec; [intros ->|intros _]; ring. }
    assert (Positive := dot_positive _ _ C). rewrite nonzero_iff_positive, Length. split; [easy|].
    set (quotient := _ / _). apply NNPP. intros Outside.
    assert (Beyond : forall j, (j < k)%nat -> 0 < sign * (value j - quotient)).
    { intros j [_ Inside]%Index. apply Rnot_le_lt. intros Order.
      apply Outside, (HalfLine (value j)); [lra | easy]. }
    destruct C as (j & J & C). apply (Rlt_irrefl 0).
    apply Rlt_le_trans with (sum k (fun j => sign * (value j - quotient) * (c j * c j))).
    - apply sum_positive with j; [intros i ?%Beyond; nra | easy |].
      apply Rmult_lt_0_compat; [auto | nra].
    - rewrite (sum_ext k _ (fun j => sign * (value j * (c j * c j) + - quotient * (c j * c j))))
        by (intros i _; ring).
      rewrite sum_scale, sum_add, sum_scale, <- Form. fold (dot k c c). right. unfold quotient.
      field. lra.
  Qed.

  Theorem min_max_counts_eigenvalues (P : R -> Prop) (test : R -> bool) :
    is_half_line P -> (forall s, P s <-> test s = true) ->
    count_eigenvalues n a P = length (filter (fun i => test (values i)) (seq 0 n)).
  Proof.
    intros HalfLine Test. set (inside := filter _ _).
    pose (outside := filter (fun i => negb (test (values i))) (seq 0 n)).
    assert (Total : (length inside + length outside = length (seq 0 n))%nat).
    { unfold inside, outside. clear. induction (seq 0 n); simpl; [|destruct test; simpl]; lia. }
    rewrite seq_length in Total.
    assert (Disjoint := count_eigenvalues_disjoint n a P (fun s => ~ P s) ltac:(auto)).
    enough (length inside <= count_eigenvalues n a P /\
            length outside <= count_eigenvalues n a (fun s => ~ P s))%nat by lia.
    split; apply eigenvector_subspace; try apply NoDup_filter, seq_NoDup.
    - easy.
    - intros i [I%in_seq Inside%Test]%filter_In. now split; [lia|].
    - destruct HalfLine as [sign Closed]. exists (- sign). intros s t Order S T.
      apply S, (Closed t); [lra | easy].
    - intros i [I%in_seq Outside]%filter_In. split; [lia|]. rewrite Test. now destruct test.
  Qed.
End Spectrum.

(** The matrix (-7 24; 24 7) has the eigenvalues 25 and -25. *)
Example min_max_counts_eigenvalues_example :
  count_eigenvalues 2 (fun i j => nth j (nth i [[-7; 24]; [24; 7]] []) 0) (Rlt 0) = 1%nat.
Proof.
  rewrite (min_max_counts_eigenvalues 2 _ (fun i j => nth j (nth i [[3; 4]; [4; -3]] []) 0 / 5)
    (fun i => nth i [25; -25] 0)) with (test := fun s => if Rlt_dec 0 s then true else false).
  - simpl. repeat (case Rlt_dec; intros ?; try lra). easy.
  - intros [|[|]] [|[|]] I J; (reflexivity || lia).
  - intros [|[|]] [|[|]] I J; try lia; cbv [dot sum nth diagonal Nat.eqb]; lra.
  - intros [|[|]] I [|[|]] J; try lia; cbv [matvec dot sum nth]; lra.
  - exists 1. intros; lra.
  - intros s. now case Rlt_dec.
Qed.
