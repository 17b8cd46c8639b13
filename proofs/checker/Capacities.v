(** Duality for assignment problems in which column j takes up to k j rows, and pays its unmatched
    cost for each unused unit. With unit capacities this is the problem of [Problem]. *)
From Coq Require Import FMapPositive.
From Verikern Require Export Duality.

(** [count_loads matched i] is the number of occurrences of [i], found in logarithmic time. *)
Definition to_key (i : nat) : positive := Z.to_pos (Z.of_nat i + 1).
Definition get_load (table : PositiveMap.t Z) (i : nat) : Z :=
  value_or_zero (PositiveMap.find (to_key i) table).
Definition count_loads (matched : list nat) : nat -> Z :=
  get_load (fold_right (fun i table => PositiveMap.add (to_key i) (get_load table i + 1) table)
              (PositiveMap.empty Z) matched).

Lemma count_loads_spec matched i :
  count_loads matched i = Z.of_nat (count_occ Nat.eq_dec matched i).
Proof.
  unfold count_loads. induction matched as [|a l IH]; cbn [fold_right count_occ];
    unfold get_load at 1.
  - now rewrite PositiveMap.gempty.
  - destruct (Nat.eq_dec a i) as [->|Other].
    + rewrite PositiveMap.gss. cbn [value_or_zero]. lia.
    + rewrite PositiveMap.gso; [exact IH | unfold to_key; lia].
Qed.

Lemma sum_ext {A} (f g : A -> Z) l : (forall a, In a l -> f a = g a) -> sum f l = sum g l.
Proof. intros E. apply Z.le_antisymm; apply sum_le; intros a ->%E; lia. Qed.

Lemma sum_add {A} (f g : A -> Z) l : sum (fun a => f a + g a) l = sum f l + sum g l.
Proof. induction l; simpl; lia. Qed.

Lemma sum_zero {A} (f : A -> Z) l : (forall a, In a l -> f a = 0) -> sum f l = 0.
Proof. induction l; simpl; intros Zero; [|rewrite IHl, Zero]; auto. Qed.

Lemma sum_by_loads u matched l : NoDup l -> incl matched l ->
  sum u matched = sum (fun i => count_loads matched i * u i) l.
Proof.
  intros Distinct. induction matched as [|a matched IH].
  - intros _. symmetry. apply sum_zero. intros. now rewrite count_loads_spec.
  - intros [(before & after & ->)%in_split Tail%IH]%incl_cons_inv.
    change (sum u (a :: matched)) with (u a + sum u matched). rewrite Tail.
    apply NoDup_remove_2 in Distinct. rewrite in_app_iff in Distinct.
    assert (Others : forall part, ~ In a part ->
      sum (fun i => count_loads (a :: matched) i * u i) part =
      sum (fun i => count_loads matched i * u i) part).
    { intros part NotIn. apply sum_ext. intros i I.
      rewrite !count_loads_spec, count_occ_cons_neq; congruence. }
    change (a :: after) with ([a] ++ after). rewrite !sum_app, (Others before), (Others after)
      by tauto.
    cbn [sum fold_right]. rewrite !count_loads_spec, count_occ_cons_eq by easy. lia.
Qed.

Section Side.
  Variables (s : side) (capacity : nat -> Z) (matched : list nat).

  Definition is_within_capacity : Prop :=
    incl matched (indices s) /\ forall i, In i (indices s) ->
      count_loads matched i <= capacity i /\
      (unmatched s i = None -> count_loads matched i = capacity i).

  Definition check_capacity : bool :=
    let load := count_loads matched in
    forallb (fun i => i <? size s)%nat matched &&
    forallb (fun i => if unmatched s i then load i <=? capacity i else load i =? capacity i)
      (indices s).

  Definition unused_total : Z :=
    let load := count_loads matched in
    sum (fun i => (capacity i - load i) * value_or_zero (unmatched s i)) (indices s).

  Lemma check_capacity_sound : check_capacity = true -> is_within_capacity.
  Proof.
    unfold check_capacity. rewrite andb_true_iff, !forallb_forall. intros [Inside Loads]. split.
    - intros i I%Inside%Nat.ltb_lt. apply in_seq. lia.
    - intros i I%Loads. destruct (unmatched s i); split; (easy || lia).
  Qed.

  Lemma weighted_duals_bound u : is_within_capacity ->
    forallb (fun i => le_option (u i) (unmatched s i)) (indices s) = true ->
    sum (fun i => capacity i * u i) (indices s) <= sum u matched + unused_total.
  Proof.
    rewrite forallb_forall. intros [Inside Loads] Duals. unfold unused_total.
    rewrite (sum_by_loads u matched (indices s) (seq_NoDup _ _) Inside), <- sum_add.
    apply sum_le. intros i I. specialize (Duals i I). destruct (Loads i I) as [Bound Required].
    destruct (unmatched s i); cbn [le_option value_or_zero] in *;
      [nia | rewrite Required; auto; lia].
  Qed.

  Lemma unused_total_uniform penalty : is_within_capacity ->
    (forall i, In i (indices s) -> unmatched s i = Some penalty) ->
    let unused := sum capacity (indices s) - Z.of_nat (length matched) in
    0 <= unused /\ unused_total = unused * penalty.
  Proof.
    intros [Inside Loads] Uniform. unfold unused_total.
    replace (Z.of_nat (length matched)) with (sum (fun _ => 1) matched)
      by (clear; unfold sum; induction matched; cbn [fold_right length]; lia).
    rewrite (sum_by_loads _ matched (indices s) (seq_NoDup _ _) Inside). clear Inside.
    induction (indices s) as [|i l IH]; [easy|]. unfold sum in *. cbn [fold_right].
    rewrite Uniform by now left. destruct (Loads i (in_eq _ _)) as [Bound _].
    destruct IH as [? ->]; auto using in_cons. cbn [value_or_zero]. lia.
  Qed.

  Hypothesis UnitCapacity : forall i, In i (indices s) -> capacity i = 1.

  Lemma unit_capacity_feasible : is_within_capacity <-> side_feasible s matched.
  Proof.
    unfold is_within_capacity, side_feasible. rewrite (NoDup_count_occ Nat.eq_dec).
    setoid_rewrite in_unmatched_indices. setoid_rewrite count_loads_spec. split.
    - intros [Inside Loads]. split; [|split; [easy|]].
      + intros i. destruct (in_dec Nat.eq_dec i matched) as [I%Inside|NotIn].
        * destruct (Loads i I) as [Bound _]. rewrite UnitCapacity in Bound by easy. lia.
        * apply (count_occ_not_In Nat.eq_dec) in NotIn. lia.
      + intros i [I NotIn%(count_occ_not_In Nat.eq_dec)] Required%(Loads i I).
        rewrite UnitCapacity in Required by easy. lia.
    - intros (Distinct & Inside & Optional). split; [easy|]. intros i I. specialize (Distinct i).
      rewrite UnitCapacity by easy. split; [lia|]. intros Required.
      destruct (in_dec Nat.eq_dec i matched) as [?%(count_occ_In Nat.eq_dec)|]; [lia|].
      now elim (Optional i).
  Qed.

  Lemma unit_capacity_total : side_feasible s matched -> unused_total = unmatched_total s matched.
  Proof.
    intros [Distinct _]. rewrite (NoDup_count_occ Nat.eq_dec) in Distinct.
    unfold unused_total, unmatched_total, unmatched_indices, sum.
    induction (indices s) as [|i l IH]; [easy|]. cbn [fold_right filter].
    rewrite IH, UnitCapacity, count_loads_spec by auto using in_eq, in_cons.
    specialize (Distinct i).
    case member_spec; cbn [negb fold_right].
    - intros ?%(count_occ_In Nat.eq_dec). replace (count_occ _ _ _) with 1%nat by lia. lia.
    - intros ->%(count_occ_not_In Nat.eq_dec). lia.
  Qed.
End Side.

Record capacitated_problem := {
  uncapacitated :> problem;
  row_capacity : nat -> Z;
  col_capacity : nat -> Z }.

Definition is_capacitated_solution (p : capacitated_problem) (m : pairs) : Prop :=
  is_within_capacity (rows p) (row_capacity p) (map fst m) /\
  is_within_capacity (cols p) (col_capacity p) (map snd m) /\
  forall e, In e m -> cost p (fst e) (snd e) <> None.

Definition check_capacitated_solution (p : capacitated_problem) (m : pairs) : bool :=
  check_capacity (rows p) (row_capacity p) (map fst m) &&
  check_capacity (cols p) (col_capacity p) (map snd m) &&
  forallb (fun e => is_some (cost p (fst e) (snd e))) m.

Definition capacitated_total (p : capacitated_problem) (m : pairs) : Z :=
  pair_costs (cost p) m + unused_total (rows p) (row_capacity p) (map fst m) +
  unused_total (cols p) (col_capacity p) (map snd m).

Definition weighted_dual_total (p : capacitated_problem) (u v : nat -> Z) : Z :=
  sum (fun i => row_capacity p i * u i) (indices (rows p)) +
  sum (fun j => col_capacity p j * v j) (indices (cols p)).

Lemma check_capacitated_solution_sound p m :
  check_capacitated_solution p m = true -> is_capacitated_solution p m.
Proof.
  intros [[R%check_capacity_sound C%check_capacity_sound]%andb_prop Allowed]%andb_prop.
  rewrite forallb_forall in Allowed. do 2 (split; [easy|]). intros e E.
  now apply is_some_spec, Allowed.
Qed.

Theorem capacitated_weak_duality (p : capacitated_problem) u v m :
  check_duals p u v = true -> is_capacitated_solution p m ->
  weighted_dual_total p u v <= capacitated_total p m.
Proof.
  intros [[U V]%andb_prop Pairs]%andb_prop (R & C & Allowed).
  apply (weighted_duals_bound _ _ _ _ R) in U. apply (weighted_duals_bound _ _ _ _ C) in V.
  enough (sum (fun e => u (fst e) + v (snd e)) m <= pair_costs (cost p) m /\
          sum u (map fst m) + sum v (map snd m) = sum (fun e => u (fst e) + v (snd e)) m)
    by (unfold weighted_dual_total, capacitated_total; lia).
  split; [|clear; induction m; simpl; lia]. apply sum_le. intros e E.
  apply le_option_sound; [|auto]. rewrite forallb_forall in Pairs.
  specialize (Pairs (fst e) ltac:(now apply R, in_map)). rewrite forallb_forall in Pairs.
  now apply Pairs, C, in_map.
Qed.

(** Three rows, and two columns of capacity [k], of which row 2 may take only the first. *)
Local Definition example_problem (k : Z) (row_cost : option Z) : capacitated_problem :=
  let costs := matrix_entry [[Some 1; Some 2]; [Some 1; Some 4]; [Some 1; None]] in
  Build_capacitated_problem
    (Build_problem (Build_side 3 (fun _ => row_cost)) (Build_side 2 (fun _ => Some 0)) costs)
    (fun _ => 1) (fun _ => k).

Example capacitated_weak_duality_example :=
  let p := example_problem 2 None in
  capacitated_weak_duality p (fun _ => 2) (entry [-1; 0]) _ eq_refl
    (check_capacitated_solution_sound p [(0, 1); (1, 0); (2, 0)]%nat eq_refl).

(** * Infeasibility *)

Definition erase_costs (p : capacitated_problem) : capacitated_problem :=
  let erase := option_map (fun _ : Z => 0) in
  let erase_side s := {| size := size s; unmatched i := erase (unmatched s i) |} in
  Build_capacitated_problem
    {| rows := erase_side (rows p); cols := erase_side (cols p); cost i j := erase (cost p i j) |}
    (row_capacity p) (col_capacity p).

(** A violator of Hall's condition is a set of required rows whose neighbors have too little
    capacity, or the same for columns. Its indicator, with the negated indicator of its neighbors,
    gives feasible duals with a positive objective for the problem whose costs are all zero. *)
Definition check_hall_violator (p : capacitated_problem) (row_set col_set : list nat) : bool :=
  let row_load := count_loads row_set in let col_load := count_loads col_set in
  let u sign i := sign * Z.min 1 (row_load i) in let v sign j := - sign * Z.min 1 (col_load j) in
  let sign := Z.sgn (weighted_dual_total p (u 1) (v 1)) in
  let signed_u := entry (map (u sign) (indices (rows p))) in
  let signed_v := entry (map (v sign) (indices (cols p))) in
  forallb (fun i => i <? size (rows p))%nat row_set &&
  forallb (fun j => j <? size (cols p))%nat col_set &&
  check_duals (erase_costs p) signed_u signed_v && (0 <? weighted_dual_total p signed_u signed_v).

Theorem hall_violator_sound p row_set col_set m :
  check_hall_violator p row_set col_set = true -> ~ is_capacitated_solution p m.
Proof.
  intros [[_ Duals]%andb_prop Positive%Z.ltb_lt]%andb_prop
    ([RowsInside R] & [ColsInside C] & Allowed).
  apply (capacitated_weak_duality _ _ _ m) in Duals.
  - replace (capacitated_total _ m) with 0 in Duals; [exact (Zlt_not_le _ _ Positive Duals)|].
    unfold capacitated_total, pair_costs, unused_total. rewrite !sum_zero; [easy | ..]; intros a _;
      cbn [erase_costs uncapacitated rows cols cost unmatched];
      [destruct unmatched .. | destruct cost]; cbn [option_map value_or_zero]; lia.
  - split; [|split]; [split; [easy|] .. |];
      cbn [erase_costs uncapacitated rows cols cost unmatched].
    + intros i [? Required]%R. split; [easy|]. destruct unmatched; [easy | auto].
    + intros j [? Required]%C. split; [easy|]. destruct unmatched; [easy | auto].
    + intros e E%Allowed. now destruct cost.
Qed.

Example hall_violator_sound_example m :=
  hall_violator_sound (example_problem 1 None) [0; 1; 2]%nat [0; 1]%nat m eq_refl.

(** * The reduction of max_cardinality to unmatched costs *)

Definition has_uniform_penalties (p : problem) (row_penalty col_penalty : Z) : Prop :=
  (forall i, In i (indices (rows p)) -> unmatched (rows p) i = Some row_penalty) /\
  (forall j, In j (indices (cols p)) -> unmatched (cols p) j = Some col_penalty).

(** No solution has more than [max_pairs] pairs, and [penalty] is at least 2 * max_pairs * |cost|
    for every cost. *)
Definition check_penalty (p : capacitated_problem) (max_pairs penalty : Z) : bool :=
  (Z.min (sum (row_capacity p) (indices (rows p))) (sum (col_capacity p) (indices (cols p))) <=?
     max_pairs) && (0 <? penalty) &&
  forallb (fun i =>
    forallb (fun j => 2 * max_pairs * Z.abs (value_or_zero (cost p i j)) <=? penalty)
      (indices (cols p))) (indices (rows p)).

(** The order of penalized totals is: more pairs first, then the lower sum of costs. *)
Theorem penalty_orders_by_cardinality (p : capacitated_problem)
    row_penalty col_penalty max_pairs m other :
  has_uniform_penalties p row_penalty col_penalty ->
  check_penalty p max_pairs (row_penalty + col_penalty) = true ->
  is_capacitated_solution p m -> is_capacitated_solution p other ->
  capacitated_total p m <= capacitated_total p other ->
  (length other < length m)%nat \/
  length other = length m /\ pair_costs (cost p) m <= pair_costs (cost p) other.
Proof.
  intros [Rows Cols] [[MaxPairs%Z.leb_le Positive%Z.ltb_lt]%andb_prop Costs]%andb_prop M O.
  set (penalty := row_penalty + col_penalty) in *.
  pose (offset := sum (row_capacity p) (indices (rows p)) * row_penalty +
                  sum (col_capacity p) (indices (cols p)) * col_penalty).
  assert (Total : forall l, is_capacitated_solution p l -> let k := Z.of_nat (length l) in
    k <= max_pairs /\ - (k * penalty) <= 2 * max_pairs * pair_costs (cost p) l <= k * penalty /\
    capacitated_total p l = pair_costs (cost p) l + offset - k * penalty).
  { intros l (R & C & _). unfold capacitated_total.
    destruct (unused_total_uniform _ _ _ _ R Rows) as [RowBound ->],
      (unused_total_uniform _ _ _ _ C Cols) as [ColBound ->]. rewrite !map_length in *.
    assert (N : 0 <= max_pairs) by lia. split; [lia|]. split; [|unfold offset, penalty; ring].
    destruct R as [R _], C as [C _]. clear - R C Costs N. unfold pair_costs, sum.
    induction l as [|e l IH]; cbn [fold_right length map] in *; [lia|].
    apply incl_cons_inv in R as [I R], C as [J C]. specialize (IH R C).
    rewrite forallb_forall in Costs. specialize (Costs _ I). rewrite forallb_forall in Costs.
    specialize (Costs _ J). nia. }
  destruct (Total _ M) as (_ & [Lower _] & ->), (Total _ O) as (Count & [_ Upper] & ->).
  clear - Lower Upper Count Positive. clearbody penalty offset. intros Minimal.
  destruct (lt_eq_lt_dec (length other) (length m)) as [[|E]|Greater];
    [now left | right; rewrite E in *; lia | exfalso].
  assert (Gain : penalty <= pair_costs (cost p) other - pair_costs (cost p) m) by nia.
  apply (Z.mul_le_mono_nonneg_l _ _ (2 * max_pairs)) in Gain; [|lia].
  assert ((Z.of_nat (length m) + Z.of_nat (length other)) * penalty < 2 * max_pairs * penalty)
    by (apply Z.mul_lt_mono_pos_r; lia).
  lia.
Qed.

Example penalty_orders_by_cardinality_example :=
  let p := example_problem 1 (Some 16) in
  penalty_orders_by_cardinality p 16 0 2 _ _ (conj (fun _ _ => eq_refl) (fun _ _ => eq_refl))
    eq_refl (check_capacitated_solution_sound p [(0, 1); (1, 0)]%nat eq_refl)
    (check_capacitated_solution_sound p [] eq_refl) ltac:(easy).
