(** The outcome of checking a certificate. The theorems are about [Valid]; the others only select an
    error message. *)

Inductive verdict :=
| Valid
| InvalidEntry        (* NaN, or an infinity that does not forbid a pair *)
| InvalidNumber       (* a decimal that is not a multiple of 2^-1074 *)
| WrongShape
| WrongFields         (* fields that are out of range, or that exclude each other *)
| WrongWitness
| WrongPenalty
| InfeasiblePairs
| WrongTotal
| WrongDuals
| WrongOrder
| OmittedAssignment
| WrongCounts
| WrongBounds
| WrongMargins
| WrongBasis
| WrongDroppable
| NotDefinite.

Notation "'require' test 'else' failure ; continuation" :=
  (if test then continuation else failure) (at level 200, only parsing).

Definition is_valid (v : verdict) : bool := match v with Valid => true | _ => false end.

Notation "'require_valid' check ; continuation" :=
  (let outcome := check in if is_valid outcome then continuation else outcome)
  (at level 200, only parsing).

(** Splits on each test of a checker, and keeps the case in which all pass. *)
Ltac invert_tests :=
  repeat (let Test := fresh "Test" in lazymatch goal with
  | |- (if is_valid ?check then _ else _) = Valid -> _ =>
      destruct check eqn:Test; [cbn [is_valid] | discriminate ..]
  | |- (if ?test then _ else _) = Valid -> _ => destruct test eqn:Test; [|discriminate]
  end).
