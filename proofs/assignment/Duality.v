(** An executable check of optimality, which is sound by weak duality. *)
From Coq Require Import Permutation.
From Verikern Require Export Problem.

Fixpoint distinct (l : list nat) : bool :=
  match l with [] => true | i :: tail => negb (member i tail) && distinct tail end.

Definition is_some (c : option Z) : bool := if c then true else false.
Definition le_option (x : Z) (c : option Z) : bool :=
  match c with Some z => x <=? z | None => true end.
Definition subset (l m : list nat) : bool := forallb (fun i => member i m) l.

Definition check_side (s : side) (matched : list nat) : bool :=
  distinct matched && subset matched (indices s) &&
  forallb (fun i => is_some (unmatched s i)) (unmatched_indices s matched).

Definition check_feasible (p : problem) (m : pairs) : bool :=
  check_side (rows p) (map fst m) && check_side (cols p) (map snd m) &&
  forallb (fun e => is_some (cost p (fst e) (snd e))) m.

Definition check_duals (p : problem) (u v : nat -> Z) : bool :=
  forallb (fun i => le_option (u i) (unmatched (rows p) i)) (indices (rows p)) &&
  forallb (fun j => le_option (v j) (unmatched (cols p) j)) (indices (cols p)) &&
  forallb (fun i => forallb (fun j => le_option (u i + v j) (cost p i j)) (indices (cols p)))
    (indices (rows p)).

Definition dual_total (p : problem) (u v : nat -> Z) : Z :=
  sum u (indices (rows p)) + sum v (indices (cols p)).

(** [nth]. The extracted program copies [l] to an array once, before it takes [i]. *)
Definition lookup {A} (default : A) (l : list A) (i : nat) : A := nth i l default.
Definition entry (l : list Z) : nat -> Z := lookup 0 l.

(** The pairs are feasible, the duals are feasible, and both objectives equal [claimed]. *)
Definition check_optimal (p : problem) (m : pairs) (u v : list Z) (claimed : Z) : bool :=
  check_feasible p m && check_duals p (entry u) (entry v) &&
  (total p m =? claimed) && (dual_total p (entry u) (entry v) =? claimed).

Lemma distinct_sound l : distinct l = true -> NoDup l.
Proof.
  induction l as [|i l]; simpl; [constructor | case member_spec; [easy | constructor; auto]].
Qed.

Lemma subset_sound l m : subset l m = true -> incl l m.
Proof. unfold subset; rewrite forallb_forall. intros H i I%H. now destruct (member_spec i m). Qed.

Lemma is_some_spec c : is_some c = true <-> c <> None.
Proof. now destruct c. Qed.

Lemma le_option_sound x c : le_option x c = true -> c <> None -> x <= value_or_zero c.
Proof. destruct c; simpl; [lia | easy]. Qed.

Lemma check_side_sound s matched : check_side s matched = true -> side_feasible s matched.
Proof.
  unfold check_side, side_feasible. rewrite !andb_true_iff, forallb_forall.
  setoid_rewrite is_some_spec.
  intuition eauto using distinct_sound, subset_sound.
Qed.

Lemma check_feasible_sound p m : check_feasible p m = true -> feasible p m.
Proof.
  unfold check_feasible, feasible. rewrite !andb_true_iff, forallb_forall.
  setoid_rewrite is_some_spec. intuition eauto using check_side_sound.
Qed.

Lemma matched_unmatched_partition s matched : side_feasible s matched ->
  Permutation (indices s) (matched ++ unmatched_indices s matched).
Proof.
  intros (Distinct & InBounds & _). apply NoDup_Permutation_bis; [apply seq_NoDup | |].
  - rewrite app_length. unfold unmatched_indices.
    assert (Split : forall f (l : list nat),
      (length (filter f l) + length (filter (fun i => negb (f i)) l) = length l)%nat)
      by (induction l; simpl; [|case (f a); simpl]; lia).
    rewrite <- (Split (fun i => member i matched) (indices s)).
    apply Nat.add_le_mono_r, NoDup_incl_length; [easy|].
    intros i I. apply filter_In. case member_spec; auto.
  - intros i I. rewrite in_app_iff, in_unmatched_indices. case (member_spec i matched); auto.
Qed.

Lemma sum_permutation (f : nat -> Z) l m : Permutation l m -> sum f l = sum f m.
Proof. induction 1; simpl; lia. Qed.

(** The dual of each unmatched index is at most its unmatched cost. *)
Definition side_duals_feasible (s : side) (matched : list nat) (u : nat -> Z) : Prop :=
  forall i, In i (unmatched_indices s matched) -> le_option (u i) (unmatched s i) = true.

Lemma side_duals_bound s matched u : side_feasible s matched -> side_duals_feasible s matched u ->
  sum u (indices s) <= sum u matched + unmatched_total s matched.
Proof.
  intros U Duals.
  rewrite (sum_permutation u _ _ (matched_unmatched_partition s matched U)), sum_app.
  apply Z.add_le_mono_l, sum_le. intros i I. apply le_option_sound; [auto | now apply U].
Qed.

Lemma check_side_duals_sound s matched u :
  forallb (fun i => le_option (u i) (unmatched s i)) (indices s) = true ->
  side_duals_feasible s matched u.
Proof. rewrite forallb_forall. intros Duals i [I _]%in_unmatched_indices. auto. Qed.

Definition slack (p : problem) (u v : nat -> Z) (e : nat * nat) : Z :=
  value_or_zero (cost p (fst e) (snd e)) - (u (fst e) + v (snd e)).

Lemma duality_gap p u v m : feasible p m ->
  side_duals_feasible (rows p) (map fst m) u -> side_duals_feasible (cols p) (map snd m) v ->
  dual_total p u v + sum (slack p u v) m <= total p m.
Proof.
  intros (R & C & _) U%(side_duals_bound _ _ _ R) V%(side_duals_bound _ _ _ C).
  enough (sum u (map fst m) + sum v (map snd m) + sum (slack p u v) m = pair_costs (cost p) m)
    by (unfold dual_total, total; lia).
  clear. unfold pair_costs, slack. induction m; simpl; lia.
Qed.

Lemma complementary_slackness p u v m : feasible p m -> (forall e, In e m -> slack p u v e = 0) ->
  (forall i, In i (unmatched_indices (rows p) (map fst m)) ->
    u i = value_or_zero (unmatched (rows p) i)) ->
  (forall j, In j (unmatched_indices (cols p) (map snd m)) ->
    v j = value_or_zero (unmatched (cols p) j)) ->
  dual_total p u v = total p m.
Proof.
  intros (R%matched_unmatched_partition & C%matched_unmatched_partition & _) Tight U V.
  assert (Equal : forall (f g : nat -> Z) l, (forall i, In i l -> f i = g i) -> sum f l = sum g l)
    by (intros f g l E; apply Z.le_antisymm; apply sum_le; intros i ->%E; lia).
  unfold dual_total, total, unmatched_total.
  rewrite (sum_permutation u _ _ R), (sum_permutation v _ _ C), !sum_app, (Equal _ _ _ U),
    (Equal _ _ _ V).
  enough (sum u (map fst m) + sum v (map snd m) = pair_costs (cost p) m) by lia.
  clear - Tight. apply Forall_forall in Tight. unfold pair_costs, slack in *.
  induction Tight; simpl; lia.
Qed.

Lemma weak_duality p u v m : check_duals p u v = true -> feasible p m ->
  Forall (fun e => 0 <= slack p u v e) m /\ dual_total p u v + sum (slack p u v) m <= total p m.
Proof.
  intros [[U V]%andb_prop Pairs]%andb_prop F.
  split; [|auto using duality_gap, check_side_duals_sound]. destruct F as (R & C & Allowed).
  apply Forall_forall. intros e E. apply Z.le_0_sub, le_option_sound; [|auto].
  rewrite forallb_forall in Pairs. specialize (Pairs (fst e) ltac:(now apply R, in_map)).
  rewrite forallb_forall in Pairs. now apply Pairs, C, in_map.
Qed.

Lemma sum_nonnegative {A} (f : A -> Z) l : Forall (fun a => 0 <= f a) l -> 0 <= sum f l.
Proof. induction 1; simpl; lia. Qed.

Lemma slack_bound p u v m e : check_duals p u v = true -> feasible p m -> In e m ->
  0 <= slack p u v e <= total p m - dual_total p u v.
Proof.
  intros D F (l & r & ->)%in_split. destruct (weak_duality _ _ _ _ D F) as [Slacks Bound].
  apply Forall_app in Slacks as [L%sum_nonnegative [Current R%sum_nonnegative]%Forall_cons_iff].
  rewrite sum_app in Bound. unfold sum in *. cbn [fold_right] in Bound. lia.
Qed.

Theorem dual_certificate_sound p m u v claimed :
  check_optimal p m u v claimed = true -> optimal p m /\ total p m = claimed.
Proof.
  intros [[[F%check_feasible_sound D]%andb_prop T]%andb_prop S]%andb_prop.
  split; [split; [easy|] | lia]. intros other O.
  apply (weak_duality _ _ _ _ D) in O as [?%sum_nonnegative ?]. lia.
Qed.

Example dual_certificate_sound_example :=
  dual_certificate_sound (plain 2 3 (matrix_entry [[Some 1; None; Some 4]; [Some 2; Some 9; None]]))
    [(0, 2); (1, 0)]%nat [4; 9] [-7; 0; 0] 6 eq_refl.
