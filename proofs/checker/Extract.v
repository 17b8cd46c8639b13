(** Extracts the checkers to verified.ml. Integers and natural numbers become Zarith's, by the
    directives of Coq's standard library and the five below, all of which are trusted. *)
From Coq Require Import ExtrOcamlBasic ExtrOcamlNatBigInt ExtrOcamlZBigInt.
From Verikern Require Import AssignmentChecker RankChecker DecrementChecker.

(* Without these four, each operation would take time linear in its operands' values. *)
Extract Constant Nat.eqb => "Big_int_Z.eq_big_int".
Extract Constant Nat.ltb => "Big_int_Z.lt_big_int".
Extract Constant Nat.min => "Big_int_Z.min_big_int".
Extract Constant Z.of_nat => "(fun n -> n)".

Extract Constant lookup => "(fun default list ->
  let array = Array.of_list list in
  let length = Big_int_Z.big_int_of_int (Array.length array) in
  fun i -> if Big_int_Z.lt_big_int i length then array.(Big_int_Z.int_of_big_int i) else default)".

Extraction "verified.ml" check_assignment_certificate check_inertia check_exact_rank
  check_matrix_rank check_gram_rank check_decrement.
