(** Lemma (tight-graph): an edge that the pass in doubles leaves out is feasible under the exact
    duals. The subtraction and the comparison are traced from fast/assignment/steps.hpp and
    near_tight-inl.hpp; the hypotheses model the checks of certify.cpp. *)
From Verikern Require Import Operations TracedAssignment Rectangular.

(** The dummy row's edges are tested by the same comparison, in scalar code. *)
Lemma near_tight_reduced_cost cost price level :
  is_near_tight cost price level = fle (compute_reduced_cost cost price) level.
Proof. unfold is_near_tight, compute_reduced_cost. now destruct (fle _ _). Qed.

Lemma rounded_comparison_sound cost price level : finite cost -> finite price -> finite level ->
  is_near_tight cost price level = false -> (val level < val cost - val price)%R.
Proof.
  rewrite near_tight_reduced_cost. unfold compute_reduced_cost. intros A B L Test.
  apply Rnot_le_lt; intros Order%rnd_le. rewrite rnd_val in Order.
  assert (X := fsub_rounds _ _ A B). set (x := fsub cost _) in *. clearbody x.
  generalize (val_in_range level).
  destruct X as [X V | -> | ->]; try lra.
  - destruct (fle_spec x level X L); [easy | lra].
  - now destruct level as [| | |[]].
Qed.

Open Scope Z_scope.

(** The exact cost [c], the price [v] and the row's dual [u] are in units of 2^[e]. The loaded cost
    may be rounded down, and [v] is at most the candidate's price. The margin is 0 if the optimum
    must be unique, and otherwise 1. *)
Theorem unlisted_edge_feasible (c u v e margin : Z) cost price level :
  finite cost -> finite price -> finite level ->
  (val cost <= IZR c * pow2 e)%R -> (IZR v * pow2 e <= val price)%R ->
  (IZR (u - margin) * pow2 e <= val level)%R ->
  is_near_tight cost price level = false -> u + v < c + margin.
Proof.
  intros A B L Cost Price Dual Test. assert (Far := rounded_comparison_sound _ _ _ A B L Test).
  apply lt_IZR, Rmult_lt_reg_r with (1 := bpow_gt_0 radix2 e).
  rewrite minus_IZR in Dual. rewrite !plus_IZR. lra.
Qed.

(** The cost 2 is beyond the level 1, at the price 0. *)
Example unlisted_edge_feasible_example : 1 + 0 < 2 + 0.
Proof.
  apply (unlisted_edge_feasible 2 1 0 0 0 (dyadic 2 0) (dyadic 0 0) (dyadic 1 0));
    try (apply finite_dyadic; lia); try (rewrite val_integer by reflexivity; simpl; lra).
  now vm_compute.
Qed.

(** Lemma (unique-optimum), which models certify.cpp. In a square problem, if a topological order
    gives each pair one rank and every other tight edge leads to a higher rank, [m] is the only
    optimum. *)
Theorem acyclic_tight_graph_unique n c m u v claimed (row_rank col_rank : nat -> Z) other :
  let p := plain n n c in
  check_optimal p m u v claimed = true ->
  (forall i j, In (i, j) m -> row_rank i = col_rank j) ->
  (forall i j, (i < n)%nat -> (j < n)%nat -> c i j = Some (entry u i + entry v j) ->
     In (i, j) m \/ row_rank i < col_rank j) ->
  feasible p other -> total p other <= claimed -> incl other m.
Proof.
  intros p [[[M%check_feasible_sound Duals]%andb_prop _]%andb_prop Total]%andb_prop Matched Order O
    Optimal.
  pose (rise e := col_rank (snd e) - row_rank (fst e)).
  assert (Invariant : forall l, feasible p l -> sum rise l = sum col_rank (indices
    (plain_side n n)) - sum row_rank (indices (plain_side n n))).
  { assert (Perfect : forall f l, side_feasible (plain_side n n) l ->
      sum f (indices (plain_side n n)) = sum f l).
    { intros f l F. rewrite (sum_permutation f _ _ (matched_unmatched_partition _ _ F)).
      destruct F as (_ & _ & Allowed). destruct unmatched_indices as [|i]; [now rewrite app_nil_r|].
      elim (Allowed i (in_eq _ _)). simpl. now rewrite Nat.leb_refl. }
    intros l (R & C & _). rewrite (Perfect col_rank _ C), (Perfect row_rank _ R).
    clear. unfold rise. induction l; simpl; lia. }
  assert (Zero : sum rise other = 0).
  { rewrite (Invariant _ O), <- (Invariant _ M). clear - Matched. unfold rise.
    induction m as [|[i j] l IH]; [easy|]. simpl.
    rewrite IH, (Matched i j); auto using in_eq, in_cons. lia. }
  assert (Tight : forall e, In e other -> In e m /\ rise e = 0 \/ 0 < rise e).
  { intros [i j] E. assert (Slack := slack_bound _ _ _ _ _ Duals O E).
    apply feasible_plain in O as (_ & _ & _ & Pairs). destruct (Pairs _ E) as [[I J] Allowed].
    unfold slack, rise in *. cbn [fst snd p plain cost] in *.
    destruct (Order i j I J) as [Pair|]; [| |lia].
    - destruct (c i j); [f_equal; cbn [value_or_zero] in Slack; lia | easy].
    - left. split; [easy | rewrite (Matched i j Pair); lia]. }
  intros e E. destruct (Tight e E) as [[]|Strict]; [easy | exfalso].
  assert (Rises : Forall (fun e => 0 <= rise e) other)
    by (apply Forall_forall; intros ? ?%Tight; lia).
  apply in_split in E as (l & r & ->). rewrite sum_app in Zero.
  apply Forall_app in Rises as [L%sum_nonnegative [_ R%sum_nonnegative]%Forall_cons_iff].
  unfold sum in *. cbn [fold_right] in Zero. lia.
Qed.

(** The edge (0, 1) is tight, and the edge (1, 0) is not. *)
Example acyclic_tight_graph_unique_example :=
  let c := matrix_entry [[Some 1; Some 1]; [Some 5; Some 2]] in let m := [(0, 0); (1, 1)]%nat in
  acyclic_tight_graph_unique 2 c m [1; 2] [0; 0] 3 Z.of_nat Z.of_nat m eq_refl
    ltac:(now intros i j [[= <- <-]|[[= <- <-]|[]]])
    ltac:(intros [|[|]] [|[|]] I J; try lia; simpl; auto; discriminate)
    (check_feasible_sound (plain 2 2 c) m eq_refl) (Z.le_refl 3).
