(** What each kind of matrix certificate asserts about its input, in real numbers. The fields are
    those of docs/certificates/matrix.md. [dot], [matvec], [form], [nonzero] and [equal_on] are the
    one-line definitions at the top of linalg/Vectors.v. *)
From Coq Require Import ClassicalDedekindReals.
From Verikern Require Export Input Vectors.

(** * Counting eigenvalues and singular values *)

(** Every nonzero vector of some subspace of R^n of dimension [k] satisfies [P]. *)
Definition holds_on_subspace (n : nat) (P : vector -> Prop) (k : nat) : Prop :=
  exists basis, forall c v, nonzero k c -> equal_on n v (matvec k basis c) -> nonzero n v /\ P v.

(** The largest number up to [n] that satisfies [P], or 0. [sig_not_dec] is the excluded middle. *)
Fixpoint largest (P : nat -> Prop) (n : nat) : nat :=
  match n with O => O | S k => if sig_not_dec (P n) then n else largest P k end.

Definition max_dimension (n : nat) (P : vector -> Prop) : nat := largest (holds_on_subspace n P) n.

(** How many eigenvalues of a symmetric matrix lie in the half-line [P]. That this min-max
    definition counts them is the theorem [min_max_counts_eigenvalues]. *)
Definition count_eigenvalues (n : nat) (a : matrix) (P : R -> Prop) : nat :=
  max_dimension n (fun v => P (form n a v / dot n v v)).

(** How many singular values of an m-by-n matrix lie in [P], a half-line of positive numbers: they
    are the square roots of the eigenvalues of a'a. *)
Definition count_singular_values (m n : nat) (a : matrix) (P : R -> Prop) : nat :=
  count_eigenvalues n (product m (transpose a) a) (fun eigenvalue => P (sqrt eigenvalue)).

(** * The input *)

Definition is_finite_matrix (x : input) : Prop :=
  forall i j, (i < row_count x)%nat -> (j < col_count x)%nat -> is_finite_entry x i j.

(** The symmetric matrix that has the lower triangle of [x]. *)
Definition mirror_lower (x : input) : input :=
  {| element := element x; row_count := row_count x; col_count := col_count x;
     bits i j := if (i <? j)%nat then bits x j i else bits x i j |}.

Definition is_finite_symmetric (x : input) : Prop :=
  col_count x = row_count x /\ is_finite_matrix (mirror_lower x).

(** [None] is +infinity. *)
Definition extended_dyadic := option dyadic.
Definition is_at_most (r : R) (bound : extended_dyadic) : Prop :=
  match bound with Some d => r <= dyadic_value d | None => True end.

(** * Inertia *)

Definition inertia_statement (x : input) (tol : dyadic) (positive zero negative : nat) : Prop :=
  let count := count_eigenvalues (row_count x) (real_entry (mirror_lower x)) in
  is_finite_symmetric x /\ 0 <= dyadic_value tol /\
  (positive + zero + negative = row_count x)%nat /\
  positive = count (fun eigenvalue => dyadic_value tol < eigenvalue) /\
  negative = count (fun eigenvalue => eigenvalue < - dyadic_value tol).

(** * Exact rank: the largest dimension of a subspace on which the matrix is injective *)

Definition exact_rank_statement (x : input) (rank : nat) : Prop :=
  is_finite_matrix x /\
  rank = max_dimension (col_count x)
           (fun v => nonzero (row_count x) (matvec (col_count x) (real_entry x) v)).

(** * The rank decision *)

Record rank_decision := {
  tol : dyadic;
  gap : dyadic;
  column_scales : list dyadic;
  rank_floor : nat;
  rank_ceil : nat;
  sigma_r : extended_dyadic;
  sigma_next : dyadic;
  margin_high : extended_dyadic;
  margin_low : extended_dyadic;
  droppable : list nat }.

Section RankDecision.
  Variable d : rank_decision.

  Definition high_edge : R := dyadic_value (tol d) * (1 + dyadic_value (gap d)).
  Definition low_edge : R := dyadic_value (tol d) / (1 + dyadic_value (gap d)).
  Definition is_kept (s : R) : Prop := 0 < s /\ high_edge <= s.
  Definition is_not_dropped (s : R) : Prop := is_kept s \/ low_edge < s.

  (** [count P] is the number of values in [P]. The kept values are the largest, and the dropped
      values the smallest. *)
  Definition has_valid_counts (count : (R -> Prop) -> nat) : Prop :=
    rank_floor d = count is_kept /\ rank_ceil d = count is_not_dropped /\
    match sigma_r d with
    | Some bound => rank_floor d <= count (fun s => 0 < s /\ dyadic_value bound <= s)%R
    | None => rank_floor d = 0
    end%nat /\
    (count (fun s => dyadic_value (sigma_next d) < s)%R <= rank_ceil d)%nat.

  Definition has_valid_margins : Prop :=
    forall factor, 1 < factor ->
      (is_at_most factor (margin_high d) -> is_at_most (factor * high_edge) (sigma_r d)) /\
      (is_at_most factor (margin_low d) -> factor * dyadic_value (sigma_next d) <= low_edge).

  Definition list_other_columns (n : nat) : list nat :=
    filter (fun j => negb (existsb (Nat.eqb j) (droppable d))) (seq 0 n).

  (** Removing the droppable columns leaves [rank_ceil] independent ones. *)
  Definition has_valid_droppable (x : input) : Prop :=
    let others := list_other_columns (col_count x) in
    length others = rank_ceil d /\
    forall v, nonzero (rank_ceil d) v ->
      nonzero (row_count x) (matvec (rank_ceil d) (fun i j => real_entry x i (nth j others O)) v).

  (** The given scale of column [j], or else the square root of [default]. A zero becomes 1. *)
  Definition column_scale (default : vector) (j : nat) : R :=
    let square := match column_scales d with
                  | [] => default j
                  | scales => Rsqr (nth j (map dyadic_value scales) 0)
                  end in
    sqrt (if Rlt_dec 0 square then square else 1).

  Definition matrix_rank_statement (x : input) : Prop :=
    let m := row_count x in let a := real_entry x in
    let scale := column_scale (fun j => dot m (transpose a j) (transpose a j)) in
    is_finite_matrix x /\
    has_valid_counts (count_singular_values m (col_count x) (fun i j => a i j / scale j)) /\
    has_valid_margins /\ has_valid_droppable x.

  (** The values are the magnitudes of the eigenvalues. *)
  Definition gram_rank_statement (x : input) : Prop :=
    let a := real_entry (mirror_lower x) in
    let scale := column_scale (fun j => a j j) in
    let count := count_eigenvalues (row_count x) (fun i j => a i j / (scale i * scale j)) in
    is_finite_symmetric x /\
    has_valid_counts (fun P => count P + count (fun eigenvalue => P (- eigenvalue)%R))%nat /\
    has_valid_margins /\ has_valid_droppable (mirror_lower x).
End RankDecision.

(** * The squared Newton decrement g' h^-1 g *)

Definition decrement_statement (h g : input) (lower : dyadic) (upper : extended_dyadic) : Prop :=
  let n := row_count h in
  let hessian := real_entry (mirror_lower h) in let gradient i := real_entry g i 0 in
  is_finite_symmetric h /\ (row_count g = n /\ col_count g = 1%nat /\ is_finite_matrix g) /\
  (forall v, nonzero n v -> 0 < form n hessian v) /\
  forall step, equal_on n (matvec n hessian step) gradient ->
    dyadic_value lower <= dot n gradient step /\ is_at_most (dot n gradient step) upper.
