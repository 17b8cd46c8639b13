(** What an assignment certificate asserts about an input matrix, in real numbers. *)
From Verikern Require Export Input.
Import ListNotations.
Local Open Scope R_scope.

(** * The certificate, field by field as in docs/certificates/assignment.md *)

(** -1.25 has the digits -125 and the fraction length 2. *)
Record decimal := { digits : Z; fraction_length : nat }.

Definition decimal_value (d : decimal) : R :=
  IZR (digits d) / IZR (10 ^ Z.of_nat (fraction_length d)).

(** The cost of leaving each row, or each column, unmatched. [None] requires a match. *)
Definition unmatched_costs := list (option decimal).

Inductive problem_form := Plain | Gated (row_costs col_costs : unmatched_costs) | MaxCardinality.

(** Pairs (row, column). *)
Definition matching := list (nat * nat).

Record certified_assignment := {
  matched_pairs : matching;
  claimed_total : decimal;
  row_duals : list decimal;
  col_duals : list decimal;
  penalty_exponent : Z;
  fixed_count : nat;
  barred_partners : list (option nat) }.

Record hall_witness := { witness_rows : list nat; witness_cols : list nat }.

Inductive certificate_body :=
| Assignments (assignments : list certified_assignment)
| Bottleneck (assignment : certified_assignment) (value : decimal) (witness : hall_witness)
| Infeasible (witness : hall_witness).

Record certificate := {
  shape : nat * nat;
  maximize : bool;
  forbids_nan : bool;
  col_capacities : option (list Z);
  form : problem_form;
  body : certificate_body }.

(** * The statement *)

Definition same_pairs (a b : matching) : Prop := forall e, In e a <-> In e b.

(** [ms] lists distinct solutions in order, and each precedes or ties with every unlisted one. *)
Definition are_best (is_solution : matching -> Prop) (precedes : matching -> matching -> Prop)
    (ms : list matching) : Prop :=
  Forall is_solution ms /\ ForallOrdPairs (fun a b => precedes a b /\ ~ same_pairs a b) ms /\
  forall other, is_solution other ->
    Exists (same_pairs other) ms \/ Forall (fun m => precedes m other) ms.

Definition real_sum {A} (f : A -> R) (l : list A) : R := fold_right (fun a s => f a + s) 0 l.

(** A single item applies to all [n] indices. *)
Definition broadcast {A} (n : nat) (l : list A) : list A :=
  match l with [a] => repeat a n | _ => l end.

Section Side.
  (** The [n] rows or the [n] columns. [matched] lists their indices in a matching's pairs. *)
  Variables (n : nat) (capacities : list Z) (costs : unmatched_costs) (matched : list nat).

  Definition unused_capacity (i : nat) : Z :=
    nth i (broadcast n capacities) 0%Z - Z.of_nat (count_occ Nat.eq_dec matched i).

  Definition respects_capacities : Prop :=
    Forall (fun i => i < n)%nat matched /\
    forall i, (i < n)%nat ->
      (0 <= unused_capacity i)%Z /\
      (nth i (broadcast n costs) None = None -> unused_capacity i = 0%Z).

  Definition unmatched_sum : R :=
    real_sum (fun i => match nth i (broadcast n costs) None with
                       | Some cost => IZR (unused_capacity i) * decimal_value cost
                       | None => 0
                       end) (seq 0 n).
End Side.

Section Statement.
  Variables (x : input) (c : certificate).

  (** An entry that is not finite forbids its pair. *)
  Definition has_valid_entries : Prop :=
    forall i j, (i < row_count x)%nat -> (j < col_count x)%nat ->
      is_finite_entry x i j \/ entry_value x i j = Infinity (maximize c) \/
      entry_value x i j = NotANumber /\ forbids_nan c = true.

  Definition capacities : list Z := match col_capacities c with Some l => l | None => [1%Z] end.

  Definition required : unmatched_costs := [None].
  Definition optional : unmatched_costs := [Some {| digits := 0; fraction_length := 0 |}].

  (** For the rows, and for the columns. *)
  Definition side_costs : unmatched_costs * unmatched_costs :=
    match form c, col_capacities c with
    | Gated row_costs col_costs, _ => (row_costs, col_costs)
    | MaxCardinality, _ => (optional, optional)
    | Plain, Some _ => (required, optional)
    | Plain, None => (if (row_count x <=? col_count x)%nat then required else optional,
                      if (col_count x <=? row_count x)%nat then required else optional)
    end.

  Definition pair_cost (e : nat * nat) : R := real_entry x (fst e) (snd e).

  Definition is_solution (m : matching) : Prop :=
    respects_capacities (row_count x) [1%Z] (fst side_costs) (map fst m) /\
    respects_capacities (col_count x) capacities (snd side_costs) (map snd m) /\
    Forall (fun e => is_finite_entry x (fst e) (snd e)) m.

  Definition objective (m : matching) : R :=
    real_sum pair_cost m + unmatched_sum (row_count x) [1%Z] (fst side_costs) (map fst m) +
    unmatched_sum (col_count x) capacities (snd side_costs) (map snd m).

  Definition is_no_worse (a b : R) : Prop := if maximize c then b <= a else a <= b.

  Definition precedes (a b : matching) : Prop :=
    let by_total := is_no_worse (objective a) (objective b) in
    match form c with
    | MaxCardinality => (length b < length a)%nat \/ length b = length a /\ by_total
    | _ => by_total
    end.

  (** [l] lists the best of the matchings that satisfy [is_eligible], with their totals. *)
  Definition lists_best (is_eligible : matching -> Prop) (l : list certified_assignment) : Prop :=
    l <> [] /\ are_best is_eligible precedes (map matched_pairs l) /\
    Forall (fun a => objective (matched_pairs a) = decimal_value (claimed_total a)) l.

  Definition assignment_statement : Prop :=
    shape c = (row_count x, col_count x) /\ has_valid_entries /\
    match body c with
    | Infeasible _ => forall m, ~ is_solution m
    | Assignments l => lists_best is_solution l
    | Bottleneck a value _ =>
        let b := decimal_value value in
        (forall m, is_solution m -> Exists (fun e => is_no_worse b (pair_cost e)) m) /\
        lists_best (fun m => is_solution m /\ Forall (fun e => is_no_worse (pair_cost e) b) m) [a]
    end.
End Statement.
