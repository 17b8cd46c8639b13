(** The program that verikern-check runs on an assignment certificate, and its soundness. *)
From Coq Require Import Lra.
From Verikern Require Export Units Verdict Ranking Capacities.

Definition max_penalty_exponent := 1100.

(** Exceeds every cost: a double is below 2^2098 units. *)
Definition cost_limit := Z.shiftl 1 2098.

(** The format leaves the duals of a subproblem's fixed pairs unconstrained. This replaces them with
    values that are tight on those pairs and satisfy all constraints on their columns. *)
Definition complete_duals (p : problem) (m : pairs) (s : subproblem) (d : duals) : duals :=
  let u := entry (fst d) in let v := entry (snd d) in
  let shift := cost_limit + sum Z.abs (fst d) in
  let fixed_cols := map snd (filter (fun e => fst e <? fixed s)%nat m) in
  let fixed_row_dual i :=
    match parent s i with
    | Some j => value_or_zero (cost p i j) + shift
    | None => value_or_zero (unmatched (rows p) i)
    end in
  (map (fun i => if (i <? fixed s)%nat then fixed_row_dual i else u i) (indices (rows p)),
   map (fun j => if member j fixed_cols then - shift else v j) (indices (cols p))).

(** The format requires that [d] prove [m] optimal in its own subproblem. The soundness theorem does
    not depend on this check, because [check_no_omission] implies the ranking. *)
Definition check_subproblem_duals p (m : pairs) (a : certified_assignment) (d : duals) : bool :=
  let s := {| parent := tabulate_partners p m; fixed := fixed_count a;
              barred := barred_partners a |} in
  forallb (fun i => allows s i (parent s i)) (indices (rows p)) &&
  check_lower_bound p (select_edges p (fun _ _ _ => true)) s (complete_duals p m s d) (total p m).

Section Checker.
  Variables (propose : dual_proposer) (x : input) (c : certificate).

  (** Maximization is minimization of the negated costs. *)
  Definition apply_sign (units : Z) : Z := if maximize c then - units else units.
  Definition signed_units (d : decimal) : Z := apply_sign (decimal_units d).

  (** The costs that fail [keep] are forbidden too. *)
  Definition integer_cost (keep : Z -> bool) (i j : nat) : option Z :=
    match decode to_units (element x) (bits x i j) with
    | Finite units => let cost := apply_sign units in if keep cost then Some cost else None
    | _ => None
    end.

  Definition keep_all (cost : Z) : bool := true.

  Definition check_entry (i j : nat) : bool :=
    match decode to_units (element x) (bits x i j) with
    | Finite _ => true
    | Infinity negative => Bool.eqb negative (maximize c)
    | NotANumber => forbids_nan c
    end.

  Definition integer_side (n : nat) (costs : unmatched_costs) (penalty : Z) : side :=
    let to_integer := option_map (fun d => signed_units d + penalty) in
    {| size := n; unmatched := lookup None (map to_integer (broadcast n costs)) |}.

  (** The format refers to the primary side, which the transposition makes the rows. *)
  Definition is_transposed : bool :=
    if col_capacities c then false else (col_count x <? row_count x)%nat.
  Definition orient_problem (p : problem) : problem := if is_transposed then transposed p else p.
  Definition orient_pairs (m : pairs) : pairs := if is_transposed then swap_pairs m else m.
  Definition orient {A} (for_rows for_cols : A) : A * A :=
    if is_transposed then (for_cols, for_rows) else (for_rows, for_cols).

  (** [penalties] are added to the unmatched costs of the rows and of the columns. *)
  Definition integer_problem (keep : Z -> bool) (penalties : Z * Z) : capacitated_problem :=
    Build_capacitated_problem
      {| rows := integer_side (row_count x) (fst (side_costs x c)) (fst penalties);
         cols := integer_side (col_count x) (snd (side_costs x c)) (snd penalties);
         cost := integer_cost keep |}
      (entry (broadcast (row_count x) [1])) (entry (broadcast (col_count x) (capacities c))).

  Definition is_max_cardinality : bool := match form c with MaxCardinality => true | _ => false end.

  Definition are_exact (costs : unmatched_costs) : bool :=
    forallb (fun cost => match cost with Some d => is_exact d | None => true end) costs.

  Definition has_exact_numbers (a : certified_assignment) : bool :=
    is_exact (claimed_total a) && forallb is_exact (row_duals a) && forallb is_exact (col_duals a).

  Definition has_all_duals (a : certified_assignment) : bool :=
    ((length (row_duals a) =? row_count x) && (length (col_duals a) =? col_count x))%nat.

  Definition check_total (keep : Z -> bool) (a : certified_assignment) : bool :=
    capacitated_total (integer_problem keep (0, 0)) (matched_pairs a) =?
    signed_units (claimed_total a).

  Definition check_witness (keep : Z -> bool) (w : hall_witness) : bool :=
    check_hall_violator (integer_problem keep (0, 0)) (witness_rows w) (witness_cols w).

  Definition check_best (keep : Z -> bool) (a : certified_assignment) : verdict :=
    let exponent := if is_max_cardinality then penalty_exponent a else 0 in
    require has_exact_numbers a else InvalidNumber;
    require has_all_duals a else WrongShape;
    require (fixed_count a =? 0)%nat && (length (barred_partners a) =? 0)%nat else WrongFields;
    require (- unit_bits <=? exponent) && (exponent <=? max_penalty_exponent) else WrongPenalty;
    let penalties := if is_max_cardinality then orient (to_units 1 exponent) 0 else (0, 0) in
    let p := integer_problem keep penalties in
    let max_pairs := Z.of_nat (fst (orient (row_count x) (col_count x))) in
    let u := entry (map signed_units (row_duals a)) in
    let v := entry (map signed_units (col_duals a)) in
    require negb is_max_cardinality || check_penalty p max_pairs (fst penalties + snd penalties)
      else WrongPenalty;
    require check_capacitated_solution p (matched_pairs a) else InfeasiblePairs;
    require check_total keep a else WrongTotal;
    require check_duals p u v &&
      (capacitated_total p (matched_pairs a) =? weighted_dual_total p u v)
      else WrongDuals;
    Valid.

  Definition check_ranking (best : certified_assignment) others : verdict :=
    let all := best :: others in
    let p := orient_problem (integer_problem keep_all (0, 0)) in
    let pairs_of a := orient_pairs (matched_pairs a) in
    let duals_of a := orient (map signed_units (row_duals a)) (map signed_units (col_duals a)) in
    require forallb has_exact_numbers all else InvalidNumber;
    require forallb has_all_duals all else WrongShape;
    require (fixed_count best =? 0)%nat && (length (barred_partners best) =? 0)%nat
      else WrongFields;
    require negb is_max_cardinality && (if col_capacities c then false else true) else WrongFields;
    require forallb (check_feasible p) (map pairs_of all) else InfeasiblePairs;
    require forallb (check_total keep_all) all else WrongTotal;
    require check_optimum p (pairs_of best) (duals_of best) else WrongDuals;
    require forallb (fun a => check_subproblem_duals p (pairs_of a) a (duals_of a)) others
      else WrongDuals;
    require check_order p (map pairs_of all) else WrongOrder;
    require check_no_omission propose p (pairs_of best) (map pairs_of others) (duals_of best)
      else OmittedAssignment;
    Valid.

  Definition check_assignment_certificate : verdict :=
    let (row_costs, col_costs) := side_costs x c in
    require (fst (shape c) =? row_count x)%nat && (snd (shape c) =? col_count x)%nat
      else WrongShape;
    require forallb (fun i => forallb (check_entry i) (seq 0 (col_count x))) (seq 0 (row_count x))
      else InvalidEntry;
    require ((length (broadcast (row_count x) row_costs) =? row_count x) &&
             (length (broadcast (col_count x) col_costs) =? col_count x) &&
             (length (broadcast (col_count x) (capacities c)) =? col_count x))%nat else WrongShape;
    require are_exact row_costs && are_exact col_costs else InvalidNumber;
    match body c with
    | Infeasible w => require check_witness keep_all w else WrongWitness; Valid
    | Assignments [] => WrongFields
    | Assignments [best] => check_best keep_all best
    | Assignments (best :: others) => check_ranking best others
    | Bottleneck best value w =>
        let bottleneck := signed_units value in
        require is_exact value else InvalidNumber;
        require (match form c with Plain => true | _ => false end) else WrongFields;
        require check_witness (fun cost => cost <? bottleneck) w else WrongWitness;
        check_best (fun cost => cost <=? bottleneck) best
    end.

  (** * From the integer problem to the statement in real numbers *)

  Definition signed_value (units : Z) : R := units_value (apply_sign units).

  Lemma apply_sign_involutive units : apply_sign (apply_sign units) = units.
  Proof. unfold apply_sign. destruct (maximize c); lia. Qed.

  Lemma signed_value_zero : signed_value 0 = 0%R.
  Proof. unfold signed_value, apply_sign. destruct (maximize c); apply Rmult_0_l. Qed.

  Lemma signed_value_add a b : signed_value (a + b) = (signed_value a + signed_value b)%R.
  Proof.
    unfold signed_value, apply_sign, units_value.
    destruct (maximize c); rewrite ?opp_IZR, plus_IZR; ring.
  Qed.

  Lemma signed_value_scale k a : signed_value (k * a) = (IZR k * signed_value a)%R.
  Proof.
    unfold signed_value, apply_sign, units_value.
    destruct (maximize c); rewrite ?opp_IZR, mult_IZR; ring.
  Qed.

  Lemma signed_value_le a b : a <= b <-> is_no_worse c (signed_value a) (signed_value b).
  Proof.
    assert (Monotone : forall a b, a <= b <-> (units_value a <= units_value b)%R).
    { assert (Unit := Raux.bpow_gt_0 Zaux.radix2 (- unit_bits)). unfold units_value.
      split; [intros ?%IZR_le | intros; apply le_IZR]; nra. }
    unfold is_no_worse, signed_value, apply_sign. destruct (maximize c); rewrite <- Monotone; lia.
  Qed.

  Lemma signed_value_sum {A} (f : A -> R) g l :
    (forall a, In a l -> f a = signed_value (g a)) -> real_sum f l = signed_value (sum g l).
  Proof.
    induction l as [|a l IH]; simpl; intros E; [now rewrite signed_value_zero|].
    rewrite signed_value_add, E, IH; auto.
  Qed.

  Lemma signed_units_correct d : is_exact d = true ->
    decimal_value d = signed_value (signed_units d).
  Proof.
    unfold signed_value, signed_units. rewrite apply_sign_involutive. apply decimal_units_correct.
  Qed.

  (** [keep] decides [P] of the real cost. *)
  Definition decides (keep : Z -> bool) (P : R -> Prop) : Prop :=
    forall cost, keep cost = true <-> P (signed_value cost).

  Lemma integer_cost_allowed keep P e : decides keep P ->
    integer_cost keep (fst e) (snd e) <> None <->
    is_finite_entry x (fst e) (snd e) /\ P (pair_cost x e).
  Proof.
    intros Keep. unfold is_finite_entry, pair_cost, real_entry, integer_cost. rewrite entry_units.
    destruct decode as [units| |]; cbn [map_extended]; [|split; [easy | now intros [[]]] ..].
    specialize (Keep (apply_sign units)). unfold signed_value in Keep.
    rewrite apply_sign_involutive in Keep. rewrite <- Keep.
    destruct keep; split; try easy. split; [now eexists | easy].
  Qed.

  Lemma integer_cost_correct keep e : let cost := integer_cost keep (fst e) (snd e) in
    cost <> None -> pair_cost x e = signed_value (value_or_zero cost).
  Proof.
    unfold pair_cost, real_entry, integer_cost, signed_value. rewrite entry_units.
    destruct decode; try easy. cbv zeta. destruct keep; [|easy]. cbn [value_or_zero].
    now rewrite apply_sign_involutive.
  Qed.

  Lemma integer_side_unmatched n costs penalty i : unmatched (integer_side n costs penalty) i =
    option_map (fun d => signed_units d + penalty) (nth i (broadcast n costs) None).
  Proof. apply (map_nth (option_map _) _ None). Qed.

  Lemma respects_capacities_correct n capacities costs penalty matched :
    is_within_capacity (integer_side n costs penalty) (entry (broadcast n capacities)) matched <->
    respects_capacities n capacities costs matched.
  Proof.
    unfold is_within_capacity, respects_capacities, unused_capacity, incl, indices, entry, lookup.
    rewrite Forall_forall. setoid_rewrite in_seq. setoid_rewrite count_loads_spec.
    cbn [size integer_side].
    split; intros [Inside Loads]; (split; [intros i ?%Inside; lia|]); intros i I;
      specialize (Loads i ltac:(lia)); rewrite integer_side_unmatched in *;
      destruct Loads as [Bound Required]; (split; [lia|]);
      destruct (nth i (broadcast n costs) None); try easy; specialize (Required eq_refl); lia.
  Qed.

  Definition is_restricted_solution (P : R -> Prop) (m : matching) : Prop :=
    is_solution x c m /\ Forall (fun e => P (pair_cost x e)) m.

  Lemma solution_correct keep P penalties m : decides keep P ->
    is_capacitated_solution (integer_problem keep penalties) m <-> is_restricted_solution P m.
  Proof.
    intros Keep. unfold is_capacitated_solution, is_restricted_solution, is_solution.
    cbn [integer_problem uncapacitated rows cols cost row_capacity col_capacity].
    rewrite !respects_capacities_correct, !Forall_forall.
    setoid_rewrite (integer_cost_allowed keep P _ Keep). split.
    - intros (R & C & All). split; [do 2 (split; [assumption|])|]; now intros e ?%All.
    - intros ((R & C & ?) & ?). auto.
  Qed.

  Lemma unrestricted_solution_correct penalties m :
    is_capacitated_solution (integer_problem keep_all penalties) m <-> is_solution x c m.
  Proof.
    rewrite (solution_correct _ (fun _ => True)) by easy.
    split; [now intros [] | split; [easy | now apply Forall_forall]].
  Qed.

  Lemma unmatched_sum_correct n capacities costs matched : are_exact costs = true ->
    unmatched_sum n capacities costs matched =
    signed_value (unused_total (integer_side n costs 0) (entry (broadcast n capacities)) matched).
  Proof.
    unfold are_exact. rewrite forallb_forall. intros Exact. apply signed_value_sum. intros i _.
    rewrite integer_side_unmatched, signed_value_scale, count_loads_spec.
    destruct (nth_in_or_default i (broadcast n costs) None) as [I| ->];
      [destruct (nth i (broadcast n costs) None) as [d|]|]; cbn [option_map value_or_zero];
      [|rewrite signed_value_zero; ring ..].
    rewrite Z.add_0_r, <- signed_units_correct; [easy|]. apply (Exact (Some d)).
    destruct costs as [|? [|]]; try easy. apply repeat_spec in I. now left.
  Qed.

  Lemma optional_side_unmatched n penalty i :
    In i (seq 0 n) -> unmatched (integer_side n optional penalty) i = Some penalty.
  Proof.
    intros I%in_seq. rewrite integer_side_unmatched. cbn [broadcast optional].
    erewrite nth_indep, nth_repeat by (rewrite repeat_length; lia). cbn [option_map].
    unfold signed_units, apply_sign. replace (decimal_units _) with 0 by now vm_compute.
    now destruct (maximize c).
  Qed.

  Section ExactCosts.
    Hypothesis Exact : are_exact (fst (side_costs x c)) && are_exact (snd (side_costs x c)) = true.

    Lemma objective_correct keep penalties m :
      is_capacitated_solution (integer_problem keep penalties) m ->
      objective x c m = signed_value (capacitated_total (integer_problem keep (0, 0)) m).
    Proof.
      intros (_ & _ & Allowed). destruct (andb_prop _ _ Exact). unfold objective, capacitated_total.
      rewrite !signed_value_add, !unmatched_sum_correct by assumption. do 2 f_equal.
      apply signed_value_sum. intros e E. now apply integer_cost_correct, Allowed.
    Qed.

    Lemma check_total_sound keep penalties a : has_exact_numbers a = true ->
      is_capacitated_solution (integer_problem keep penalties) (matched_pairs a) ->
      check_total keep a = true ->
        objective x c (matched_pairs a) = decimal_value (claimed_total a).
    Proof.
      intros [[Total _]%andb_prop _]%andb_prop ->%objective_correct ->%Z.eqb_eq.
      now rewrite signed_units_correct.
    Qed.

    Lemma precedes_by_total keep a b : let p := integer_problem keep (0, 0) in
      is_max_cardinality = false -> is_capacitated_solution p a -> is_capacitated_solution p b ->
      capacitated_total p a <= capacitated_total p b -> precedes x c a b.
    Proof.
      intros p Form A%objective_correct B%objective_correct Order%signed_value_le.
      unfold precedes. rewrite A, B. unfold is_max_cardinality in Form. now destruct (form c).
    Qed.

    Lemma precedes_by_cardinality keep penalties max_pairs a b :
      let p := integer_problem keep penalties in
      is_max_cardinality = true ->
        check_penalty p max_pairs (fst penalties + snd penalties) = true ->
      is_capacitated_solution p a -> is_capacitated_solution p b ->
      capacitated_total p a <= capacitated_total p b -> precedes x c a b.
    Proof.
      intros p Form Penalty A B Order.
      assert (E : form c = MaxCardinality)
        by (unfold is_max_cardinality in Form; now destruct form).
      assert (Uniform : forall q, has_uniform_penalties (integer_problem keep q) (fst q) (snd q))
        by (unfold integer_problem, side_costs; rewrite E; split; apply optional_side_unmatched).
      assert (Total :
        forall m, capacitated_total (integer_problem keep (0, 0)) m = pair_costs (cost p) m).
      { intros m. destruct (Uniform (0, 0)) as [R C]. unfold capacitated_total, unused_total.
        rewrite !sum_zero; [now rewrite !Z.add_0_r | intros i ->%C | intros i ->%R];
          apply Z.mul_0_r. }
      unfold precedes. rewrite E, (objective_correct _ _ _ A), (objective_correct _ _ _ B), !Total.
      rewrite <- signed_value_le.
      exact (penalty_orders_by_cardinality p _ _ _ a b (Uniform _) Penalty A B Order).
    Qed.

    Lemma check_best_sound keep Q a :
      (forall penalties m, is_capacitated_solution (integer_problem keep penalties) m <-> Q m) ->
      check_best keep a = Valid -> lists_best x c Q [a].
    Proof.
      intros Solutions. unfold check_best. cbv zeta.
      set (penalties := if is_max_cardinality then orient _ _ else _). invert_tests. intros _.
      apply check_capacitated_solution_sound in Test4 as Solution.
      apply andb_prop in Test6 as [Duals Tight%Z.eqb_eq]. specialize (Solutions penalties).
      split; [easy|]. split; [split; [|split]|]; cbn [map].
      - constructor; [now apply Solutions | constructor].
      - repeat constructor.
      - intros other Other%Solutions. right. constructor; [|constructor].
        assert (Order := capacitated_weak_duality _ _ _ _ Duals Other). rewrite <- Tight in Order.
        destruct is_max_cardinality eqn:Form.
        + exact (precedes_by_cardinality _ _ _ _ _ Form Test3 Solution Other Order).
        + exact (precedes_by_total _ _ _ Form Solution Other Order).
      - constructor; [|constructor]. exact (check_total_sound _ _ _ Test Solution Test5).
    Qed.

    Lemma same_pairs_oriented a b : same_pairs (orient_pairs a) (orient_pairs b) <-> same_pairs a b.
    Proof.
      unfold orient_pairs. destruct is_transposed; [|easy].
      split; intros Equal [i j]; specialize (Equal (j, i)); now rewrite !in_swap_pairs in *.
    Qed.

    Lemma are_best_oriented (P Q : pairs -> Prop) (R S : pairs -> pairs -> Prop) ms :
      are_best P R (map orient_pairs ms) -> (forall m, P (orient_pairs m) <-> Q m) ->
      (forall a b, Q a -> Q b -> R (orient_pairs a) (orient_pairs b) -> S a b) -> are_best Q S ms.
    Proof.
      intros (Solutions & Order & Complete) PQ RS.
      assert (All : forall m, In m ms -> Q m).
      { rewrite Forall_forall in Solutions. intros m M. now apply PQ, Solutions, in_map. }
      split; [now apply Forall_forall|]. split.
      - clear Solutions Complete. induction ms as [|a ms IH]; [constructor|].
        inversion_clear Order as [|? ? First Tail]. constructor; [|auto using in_cons].
        rewrite Forall_forall in *. intros b B. rewrite <- same_pairs_oriented.
        destruct (First _ (in_map _ _ _ B)). auto using in_eq, in_cons.
      - intros other O. destruct (Complete _ (proj2 (PQ _) O)) as [Listed|Bound]; [left | right].
        + apply Exists_exists in Listed as (? & (m & <- & M)%in_map_iff & Equal).
          apply Exists_exists. exists m. now rewrite <- same_pairs_oriented.
        + rewrite Forall_forall in *. auto using in_map.
    Qed.

    Lemma unit_capacities_correct m : let p := integer_problem keep_all (0, 0) in
      col_capacities c = None ->
      (feasible (orient_problem p) (orient_pairs m) <-> is_capacitated_solution p m) /\
      (is_capacitated_solution p m ->
       total (orient_problem p) (orient_pairs m) = capacitated_total p m).
    Proof.
      intros p Uncapacitated.
      assert (Unit : forall n i, In i (seq 0 n) -> entry (broadcast n [1]) i = 1).
      { intros n i I%in_seq. unfold entry, lookup, broadcast.
        erewrite nth_indep, nth_repeat; [easy | rewrite repeat_length; lia]. }
      assert (R : forall i, In i (indices (rows p)) -> row_capacity p i = 1) by apply Unit.
      assert (C : forall j, In j (indices (cols p)) -> col_capacity p j = 1)
        by (unfold p, integer_problem, capacities; rewrite Uncapacitated; apply Unit).
      assert (Oriented : total (orient_problem p) (orient_pairs m) = total p m /\
                         (feasible (orient_problem p) (orient_pairs m) <-> feasible p m)).
      { unfold orient_problem, orient_pairs.
        destruct is_transposed; split; auto using total_transposed, feasible_transposed; easy. }
      destruct Oriented as [-> ->]. clearbody p. unfold is_capacitated_solution, capacitated_total.
      rewrite !unit_capacity_feasible by assumption. split; [easy|]. intros (? & ? & _).
      now rewrite !unit_capacity_total.
    Qed.

    Lemma check_ranking_sound best others :
      check_ranking best others = Valid -> lists_best x c (is_solution x c) (best :: others).
    Proof.
      unfold check_ranking. cbv zeta. invert_tests. intros _.
      apply andb_prop in Test2 as [Form%negb_true_iff Capacities].
      assert (Uncapacitated : col_capacities c = None) by now destruct col_capacities.
      assert (Unit := fun m => unit_capacities_correct m Uncapacitated). cbv zeta in Unit.
      split; [easy|]. split.
      - eapply are_best_oriented.
        + rewrite map_map. apply andb_prop in Test3 as [_ Feasible].
          eapply ranking_sound; eassumption.
        + intros m. rewrite (proj1 (Unit m)). apply unrestricted_solution_correct.
        + intros a b A B. apply (unrestricted_solution_correct (0, 0)) in A, B.
          cbv beta. rewrite (proj2 (Unit a) A), (proj2 (Unit b) B). now apply precedes_by_total.
      - rewrite forallb_forall in Test, Test3, Test4. apply Forall_forall. intros a A.
        apply (check_total_sound keep_all (0, 0)); auto.
        apply Unit, check_feasible_sound, Test3. exact (in_map _ _ _ A).
    Qed.
  End ExactCosts.

  Lemma check_bottleneck_witness_sound bottleneck w m :
    check_witness (fun cost => cost <? bottleneck) w = true -> is_solution x c m ->
    Exists (fun e => is_no_worse c (signed_value bottleneck) (pair_cost x e)) m.
  Proof.
    intros Witness%(hall_violator_sound _ _ _ m) Solution.
    rewrite (solution_correct _ (fun cost => ~ is_no_worse c (signed_value bottleneck) cost))
      in Witness by (intros cost; rewrite <- signed_value_le; lia).
    edestruct Exists_dec as [Found|Missing]; [|exact Found|].
    - intros e. unfold is_no_worse. destruct (maximize c); apply Rle_dec.
    - elim Witness. split; [easy | now apply Forall_Exists_neg].
  Qed.

  Theorem assignment_checker_sound :
    check_assignment_certificate = Valid -> assignment_statement x c.
  Proof.
    unfold check_assignment_certificate, assignment_statement.
    rewrite (surjective_pairing (side_costs x c)). invert_tests. intros Body.
    apply andb_prop in Test as [RowCount%Nat.eqb_eq ColCount%Nat.eqb_eq].
    split; [rewrite <- RowCount, <- ColCount; apply surjective_pairing|]. split.
    - intros i j I J. rewrite forallb_forall in Test0.
      specialize (Test0 i ltac:(apply in_seq; lia)). rewrite forallb_forall in Test0.
      specialize (Test0 j ltac:(apply in_seq; lia)).
      unfold check_entry, is_finite_entry in *. rewrite entry_units.
      destruct decode; [left; now eexists | right; left; now rewrite (eqb_prop _ _ Test0) | auto].
    - destruct (body c) as [[|best [|second others]]|best value w|w]; [easy | | | |].
      + exact (check_best_sound Test2 _ _ _ unrestricted_solution_correct Body).
      + now apply check_ranking_sound.
      + revert Body. cbv zeta. invert_tests. rewrite (signed_units_correct value) by assumption.
        split; [intros m; now apply (check_bottleneck_witness_sound _ w)|].
        eapply (check_best_sound Test2); [|eassumption]. intros penalties m.
        apply (solution_correct _ (fun cost =>
          is_no_worse c cost (signed_value (signed_units value)))).
        intros cost. rewrite <- signed_value_le. lia.
      + revert Body. invert_tests. intros _ m. rewrite <- (unrestricted_solution_correct (0, 0)).
        eapply hall_violator_sound, Test.
  Qed.
End Checker.

(** The tall matrix (0.5, +inf, 2)', whose optimum is row 0. *)
Example assignment_checker_sound_example :=
  let half := {| digits := 5; fraction_length := 1 |} in
  let zero := {| digits := 0; fraction_length := 0 |} in
  let entries := [0x3fe0000000000000; 0x7ff0000000000000; 0x4000000000000000] in
  let optimum := Build_certified_assignment [(0, 0)%nat] half [zero; zero; zero] [half] 0 0 [] in
  assignment_checker_sound (fun _ _ _ _ _ => ([], []))
    (Build_input Float64 3 1 (fun i _ => entry entries i))
    (Build_certificate (3, 1)%nat false false None Plain (Assignments [optimum]))
      ltac:(now vm_compute).
