(** Checks that a list holds the k best assignments of a problem.

    The unlisted assignments are partitioned into subproblems, as in K. G. Murty, "An algorithm for
    ranking all the assignments in order of increasing cost", Operations Research 16(3), 1968.
    A certificate has no duals for them, so an untrusted function proposes duals for each, and the
    check shows by weak duality that none has a total below the last listed one. *)
From Verikern Require Export AssignmentStatement Duality.

(** The column of each row, or [None] for an unmatched row. *)
Definition partners := nat -> option nat.

Definition partner_eqb (a b : option nat) : bool :=
  match a, b with Some i, Some j => (i =? j)%nat | None, None => true | _, _ => false end.

Definition find_partner (m : pairs) : partners :=
  fun i => option_map snd (find (fun e => fst e =? i)%nat m).

Definition tabulate_partners (p : problem) (m : pairs) : partners :=
  lookup None (map (find_partner m) (indices (rows p))).

(** The rows before [fixed] keep their partners in [parent], and row [fixed] avoids [barred]. *)
Record subproblem := { parent : partners; fixed : nat; barred : list (option nat) }.

Definition allows (s : subproblem) (i : nat) (partner : option nat) : bool :=
  if (i <? fixed s)%nat then partner_eqb partner (parent s i)
  else negb ((i =? fixed s)%nat && existsb (partner_eqb partner) (barred s)).

(** The columns and costs of each row. *)
Definition edge_lists := nat -> list (nat * Z).

Definition select_edges (p : problem) (keep : nat -> nat -> Z -> bool) : edge_lists := fun i =>
  flat_map (fun j => match cost p i j with
                     | Some c => if keep i j c then [(j, c)] else []
                     | None => []
                     end) (indices (cols p)).

(** Row duals and column duals. *)
Definition duals := (list Z * list Z)%type.

(** [d] is feasible on the [edges] that [s] allows, and its objective is at least [bound]. *)
Definition check_lower_bound p (edges : edge_lists) s (d : duals) (bound : Z) : bool :=
  let u := entry (fst d) in let v := entry (snd d) in
  let check_edge i e := negb (allows s i (Some (fst e))) || (u i + v (fst e) <=? snd e) in
  let check_row i :=
    (negb (allows s i None) || le_option (u i) (unmatched (rows p) i)) &&
    forallb (check_edge i) (edges i) in
  forallb check_row (indices (rows p)) &&
  forallb (fun j => le_option (v j) (unmatched (cols p) j)) (indices (cols p)) &&
  (bound <=? dual_total p u v).

Fixpoint deduplicate {A} (eqb : A -> A -> bool) (l : list A) : list A :=
  match l with
  | [] => []
  | a :: tail => if existsb (eqb a) tail then deduplicate eqb tail else a :: deduplicate eqb tail
  end.

(** Applies [check] to subproblems that cover every unlisted assignment with the common prefix of
    [group], whose length is [row]. *)
Fixpoint check_partition (check : subproblem -> bool) (remaining row : nat) (group :
  list partners) :=
  match group, remaining with
  | [], _ => false
  | _, O => true
  | first :: _, S remaining =>
      let listed := deduplicate partner_eqb (map (fun t : partners => t row) group) in
      let subgroup partner := filter (fun t : partners => partner_eqb partner (t row)) group in
      check {| parent := first; fixed := row; barred := listed |} &&
      forallb (fun partner => check_partition check remaining (S row) (subgroup partner)) listed
  end.

(** From a problem, its candidate edges, the optimum's column duals and the bound to be shown. *)
Definition dual_proposer := problem -> edge_lists -> list Z -> Z -> subproblem -> duals.

(** An edge whose slack under the [optimal] duals exceeds the gap to [bound] is in no assignment
    within [bound], so the subproblems omit it. *)
Definition check_completeness (propose : dual_proposer) p ms (optimal : duals) (bound : Z) : bool :=
  let u := entry (fst optimal) in let v := entry (snd optimal) in
  let gap := bound - dual_total p u v in
  let select := select_edges p (fun i j c => c - (u i + v j) <=? gap) in
  let edges := lookup [] (map select (indices (rows p))) in
  check_partition (fun s => check_lower_bound p edges s (propose p edges
    (snd optimal) bound s) bound)
    (size (rows p)) 0 (map (tabulate_partners p) ms).

Fixpoint check_ordered_pairs {A} (check : A -> A -> bool) (l : list A) : bool :=
  match l with [] => true | a :: tail => forallb (check a) tail &&
    check_ordered_pairs check tail end.

(** The totals do not decrease, and no assignment is repeated. *)
Definition check_order (p : problem) (ms : list pairs) : bool :=
  let differ (a b : partners) := existsb (fun i => negb (partner_eqb (a i) (b i))) (indices
    (rows p)) in
  check_ordered_pairs (fun a b => (fst a <=? fst b) && differ (snd a) (snd b))
    (map (fun m => (total p m, tabulate_partners p m)) ms).

Definition check_optimum (p : problem) (m : pairs) (d : duals) : bool :=
  check_optimal p m (fst d) (snd d) (total p m).

Definition check_no_omission propose p (best : pairs) (others : list pairs) (optimal : duals) :=
  match others with
  | [] => true
  | _ => check_completeness propose p (best :: others) optimal
           (fold_right Z.max (total p best) (map (total p) others))
  end.

Lemma partner_eqb_spec a b : reflect (a = b) (partner_eqb a b).
Proof. destruct a, b; simpl; try case Nat.eqb_spec; constructor; congruence. Qed.

Lemma existsb_partner a l : existsb (partner_eqb a) l = true -> In a l.
Proof. intros (b & B & E)%existsb_exists. now destruct (partner_eqb_spec a b); subst. Qed.

Lemma find_partner_spec m i j : NoDup (map fst m) -> find_partner m i = Some j <-> In (i, j) m.
Proof.
  unfold find_partner. induction m as [|[a b] m IH]; [easy|]. simpl.
  inversion_clear 1 as [|? ? NotIn Distinct]. case Nat.eqb_spec; [intros -> | intros Other].
  - simpl. split; [intros [= ->]; auto | intros [[= ->]|I]; [easy|]].
    now apply (in_map fst) in I.
  - rewrite IH by easy. intuition congruence.
Qed.

Lemma lookup_map_indices {A} (default : A) f s i :
  In i (indices s) -> lookup default (map f (indices s)) i = f i.
Proof.
  unfold lookup, indices. intros I%in_seq.
  rewrite (nth_indep _ _ (f O)), map_nth, seq_nth; rewrite ?map_length, ?seq_length; easy.
Qed.

Lemma same_pairs_partners p a b : feasible p a -> feasible p b ->
  same_pairs a b <-> forall i, In i (indices (rows p)) -> find_partner a i = find_partner b i.
Proof.
  intros ((A & RowsA & _) & _) ((B & RowsB & _) & _). split.
  - intros Equal i _. assert (E : forall j, find_partner a i = Some j <-> find_partner b i = Some j)
      by (intros; now rewrite !find_partner_spec).
    destruct (find_partner a i); [symmetry; now apply E|].
    destruct (find_partner b i); [now apply E | easy].
  - intros Equal [i j]. split; intros I; assert (Row := in_map fst _ _ I);
      apply find_partner_spec in I; auto; apply find_partner_spec; auto;
      [rewrite <- Equal | rewrite Equal]; auto.
Qed.

Definition uses_only (p : problem) (edges : edge_lists) (m : pairs) : Prop :=
  forall i j, In (i, j) m -> In (j, value_or_zero (cost p i j)) (edges i).

Definition in_subproblem (p : problem) (s : subproblem) (m : pairs) : Prop :=
  forall i, In i (indices (rows p)) -> allows s i (find_partner m i) = true.

Lemma check_lower_bound_sound p edges s d bound m : check_lower_bound p edges s d bound = true ->
  feasible p m -> uses_only p edges m -> in_subproblem p s m -> bound <= total p m.
Proof.
  intros [[Rows Cols]%andb_prop Bound%Z.leb_le]%andb_prop F Edges Allowed.
  rewrite forallb_forall in Rows. destruct (proj1 F) as (Distinct & InBounds & _).
  set (u := entry (fst d)) in *. set (v := entry (snd d)) in *.
  enough (0 <= sum (slack p u v) m /\ side_duals_feasible (rows p) (map fst m) u) as [? U]
    by (generalize (duality_gap p u v m F U (check_side_duals_sound _ _ _ Cols)); lia).
  split.
  - apply sum_nonnegative, Forall_forall. intros [i j] E.
    assert (I := InBounds i (in_map fst _ _ E)). specialize (Allowed i I).
    destruct (andb_prop _ _ (Rows i I)) as [_ Row]. rewrite forallb_forall in Row.
    specialize (Row _ (Edges i j E)). apply find_partner_spec in E; [|easy].
    unfold slack. cbn [fst snd] in *. rewrite <- E, Allowed in Row. cbn [negb orb] in Row. lia.
  - intros i [I Unmatched]%in_unmatched_indices. specialize (Allowed i I).
    destruct (andb_prop _ _ (Rows i I)) as [Row _]. destruct (find_partner m i) eqn:E.
    + now apply find_partner_spec, (in_map fst) in E.
    + now rewrite Allowed in Row.
Qed.

Lemma check_partition_sound check (target : partners) remaining : forall row group,
  check_partition check remaining row group = true ->
  (forall t, In t group -> forall i, (i < row)%nat -> t i = target i) ->
  (exists t, In t group /\ forall i, (i < remaining + row)%nat -> t i = target i) \/
  (exists s, check s = true /\ forall i, allows s i (target i) = true).
Proof.
  induction remaining as [|remaining IH]; intros row [|first tail]; try easy.
  { left. exists first. auto using in_eq. }
  cbn [check_partition]. set (group := first :: tail). set (listed := deduplicate _ _).
  intros [Current Subgroups]%andb_prop Prefix.
  destruct (existsb (partner_eqb (target row)) listed) eqn:Listed.
  - rewrite forallb_forall in Subgroups. apply existsb_partner, Subgroups, IH in Listed.
    + destruct Listed as [(t & [T _]%filter_In & Equal)|]; [left | now right].
      exists t. split; [easy|]. intros; apply Equal; lia.
    + intros t [T E]%filter_In i I. destruct (Nat.eq_dec i row)
        as [->|]; [|apply Prefix; [easy|lia]].
      now destruct (partner_eqb_spec (target row) (t row)).
  - right. eexists. split; [exact Current|]. intros i. unfold allows. cbn [parent fixed barred].
    case Nat.ltb_spec; intros I.
    + rewrite (Prefix first (in_eq _ _) i I). now case partner_eqb_spec.
    + case Nat.eqb_spec; [intros ->; now rewrite Listed | easy].
Qed.

Lemma check_completeness_sound propose p ms d bound other :
  check_completeness propose p ms d bound = true -> Forall (feasible p) ms ->
  check_duals p (entry (fst d)) (entry (snd d)) = true -> feasible p other ->
  Exists (same_pairs other) ms \/ bound <= total p other.
Proof.
  intros Check Listed Duals F. destruct (Z.le_gt_cases bound (total p other)); [now right|].
  apply (check_partition_sound _ (find_partner other)) in Check; [|easy].
  destruct Check as [(t & (m & <- & M)%in_map_iff & Equal)|(s & Check & Allowed)]; [left | right].
  - apply Exists_exists. exists m. split; [easy|]. rewrite Forall_forall in Listed.
    apply (same_pairs_partners p); auto. intros i I.
    rewrite <- Equal by (apply in_seq in I; lia). now apply lookup_map_indices.
  - apply (check_lower_bound_sound _ _ _ _ _ _ Check F); [|intros i _; apply Allowed].
    intros i j E. assert (Slack := slack_bound _ _ _ _ _ Duals F E).
    destruct F as ((_ & R & _) & (_ & C & _) & Costs).
    rewrite lookup_map_indices by apply R, (in_map fst _ _ E).
    apply in_flat_map. exists j. split; [apply C, (in_map snd _ _ E)|].
    specialize (Costs _ E). unfold slack in Slack. cbn [fst snd] in *.
    destruct (cost p i j); [|easy]. cbn [value_or_zero] in *. case Z.leb_spec; [now left | lia].
Qed.

Lemma check_order_sound p ms : check_order p ms = true -> Forall (feasible p) ms ->
  ForallOrdPairs (fun a b => total p a <= total p b /\ ~ same_pairs a b) ms.
Proof.
  unfold check_order. intros Check F. induction F as [|a ms A F IH]; [constructor|].
  cbn [map check_ordered_pairs] in Check. apply andb_prop in Check as [First Tail].
  constructor; [|auto]. rewrite Forall_forall in *. rewrite forallb_forall in First. intros b B.
  destruct (andb_prop _ _ (First _ (in_map _ _ _ B))) as [Order%Z.leb_le Differ]. split; [easy|].
  apply existsb_exists in Differ as (i & I & Differ). cbn [snd] in Differ.
  unfold tabulate_partners in Differ. rewrite !lookup_map_indices in Differ by easy.
  rewrite (same_pairs_partners p) by auto. intros Equal. rewrite (Equal i I) in Differ.
  now destruct (partner_eqb_spec (find_partner b i) (find_partner b i)).
Qed.

(** This holds for every [propose]. *)
Theorem ranking_sound propose p best others d :
  check_optimum p best d = true -> forallb (check_feasible p) others = true ->
  check_order p (best :: others) = true -> check_no_omission propose p best others d = true ->
  are_best (feasible p) (fun a b => total p a <= total p b) (best :: others).
Proof.
  intros Optimum Others Order Complete.
  destruct (dual_certificate_sound _ _ _ _ _ Optimum) as [[Best Minimal] _].
  assert (F : Forall (feasible p) (best :: others)).
  { constructor; [easy|]. rewrite forallb_forall in Others. apply Forall_forall.
    auto using check_feasible_sound. }
  split; [easy|]. split; [now apply check_order_sound|]. intros other O.
  destruct others as [|second others]; [right; auto|].
  destruct (check_completeness_sound _ _ _ _ _ other Complete F) as [|Bound];
    [|easy|now left|right].
  { unfold check_optimum, check_optimal in Optimum. now rewrite !andb_true_iff in Optimum. }
  constructor; [auto|]. revert Bound. generalize (second :: others). clear.
  induction l; simpl; constructor; [|apply IHl]; lia.
Qed.

(** The one unlisted assignment has the total 9, which the proposed duals show. *)
Example ranking_sound_example :=
  let propose : dual_proposer := fun _ _ _ _ _ => ([4], [0; 0; 0]) in
  ranking_sound propose (plain 1 3 (matrix_entry [[Some 1; Some 9; Some 4]]))
    [(0, 0)%nat] [[(0, 2)%nat]] ([1], [0; 0; 0]) eq_refl eq_refl eq_refl eq_refl.
