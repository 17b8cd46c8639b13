(* verikern-check INPUT.npy... CERTIFICATE: exits with 0 if the certificate is valid for the input,
   with 1 if it is not, and with 2 if a file is malformed. Trusted.

   The certificate chooses the question, so the output repeats its parameters and its answer. *)

module V = Verified

let sprintf = Printf.sprintf

let exit_with_error message =
  prerr_endline ("verikern-check: " ^ message);
  exit 2

let exit_invalid reason =
  print_endline ("the certificate is NOT valid: " ^ reason);
  exit 1

let read_file path =
  let channel = open_in_bin path in
  Fun.protect ~finally:(fun () -> close_in channel) (fun () ->
      really_input_string channel (in_channel_length channel))

let parse_file parse path contents =
  try parse contents with Failure message -> exit_with_error (path ^ ": " ^ message)

let read_array ?(is_vector = false) path =
  parse_file (Npy.parse_array ~is_vector) path (read_file path)

let check_assignment input (certificate : V.certificate) =
  let extreme = if certificate.maximize then "maximum" else "minimum" in
  let conditions =
    (match certificate.form with
    | Plain -> ""
    | Gated _ -> ", with the certificate's unmatched costs"
    | MaxCardinality -> " among those with the most pairs")
    ^ (if certificate.col_capacities = None then "" else ", with the certificate's capacities")
    ^ if certificate.forbids_nan then ", where NaN forbids a pair" else ""
  in
  let statement =
    match certificate.body with
    | Infeasible _ -> "no assignment avoids the forbidden pairs"
    | Bottleneck _ -> sprintf "the assignment has the best bottleneck, then the %s total" extreme
    | Assignments [ _ ] -> sprintf "the assignment has the %s total" extreme
    | Assignments list -> sprintf "the %d assignments have the %s totals" (List.length list) extreme
  in
  ( V.check_assignment_certificate Candidate_duals.propose_duals input certificate,
    statement ^ conditions )

(* The reader accepts only doubles, so the conversion is exact. *)
let format_real (x : V.dyadic) =
  sprintf "%.17g" (ldexp (Z.to_float x.significand) (Z.to_int x.exponent))

let format_bound = Option.fold ~none:"inf" ~some:format_real
let format_list format items = "[" ^ String.concat ", " (List.map format items) ^ "]"

let format_decision (d : V.rank_decision) =
  sprintf
    "with tol %s, gap %s and column_scales %s has rank_floor %s, rank_ceil %s, sigma_r %s, \
     sigma_next %s, margin_high %s, margin_low %s and droppable %s"
    (format_real d.tol) (format_real d.gap) (format_list format_real d.column_scales)
    (Z.to_string d.rank_floor) (Z.to_string d.rank_ceil) (format_bound d.sigma_r)
    (format_real d.sigma_next) (format_bound d.margin_high) (format_bound d.margin_low)
    (format_list Z.to_string d.droppable)

let check_matrix (x : V.input) gradient Matrix_certificate.{ shape; answer; blocks } =
  match (answer, gradient) with
  | Decrement _, None -> exit_with_error "a decrement certificate needs H.npy and G.npy"
  | (Inertia _ | Exact_rank _ | Matrix_rank _ | Gram_rank _), Some _ ->
      exit_with_error "only a decrement certificate takes two inputs"
  | _ when shape <> (Z.to_int x.row_count, Z.to_int x.col_count) -> (V.WrongShape, "")
  | Inertia { tol; positive; zero; negative }, None ->
      ( V.check_inertia x tol positive zero negative blocks,
        sprintf "with tol %s the inertia is %s positive, %s zero, %s negative" (format_real tol)
          (Z.to_string positive) (Z.to_string zero) (Z.to_string negative) )
  | Exact_rank rank, None ->
      (V.check_exact_rank x rank blocks, "the exact rank is " ^ Z.to_string rank)
  | Matrix_rank { decision; weight_denominator; definite }, None ->
      ( V.check_matrix_rank decision x weight_denominator definite blocks,
        "matrix_rank " ^ format_decision decision )
  | Gram_rank { decision; definite }, None ->
      (V.check_gram_rank decision x definite blocks, "gram_rank " ^ format_decision decision)
  | Decrement { lower; upper; definite }, Some g ->
      ( V.check_decrement x g lower upper definite blocks,
        sprintf "the squared decrement is from %s to %s" (format_real lower) (format_bound upper) )

let check_files input_path gradient_path path =
  let input = read_array input_path in
  let gradient = Option.map (read_array ~is_vector:true) gradient_path in
  let contents = read_file path in
  let verdict, statement =
    if Matrix_certificate.has_magic contents || gradient_path <> None then
      check_matrix input gradient (parse_file Matrix_certificate.parse_certificate path contents)
    else
      check_assignment input (parse_file Assignment_certificate.parse_certificate path contents)
  in
  match verdict with
  | Valid -> print_endline ("the certificate is valid: " ^ statement)
  | InvalidEntry -> exit_with_error "the input has a NaN or an infinity that is not allowed"
  | InvalidNumber -> exit_with_error (path ^ ": has a number that is not a multiple of 2^-1074")
  | WrongShape -> exit_invalid "its shape, or the length of a list, does not match the input"
  | WrongFields -> exit_invalid "it restricts its first assignment, or has conflicting fields"
  | WrongWitness -> exit_invalid "the witness does not violate Hall's condition"
  | WrongPenalty -> exit_invalid "the penalty is out of range, or too small for the costs"
  | InfeasiblePairs -> exit_invalid "the pairs are not a feasible assignment"
  | WrongTotal -> exit_invalid "a total is not the sum of its assignment's costs"
  | WrongDuals -> exit_invalid "the duals do not prove an assignment optimal"
  | WrongOrder -> exit_invalid "the assignments are out of order, or one is repeated"
  | OmittedAssignment -> exit_invalid "an assignment better than the last one is omitted"
  | WrongCounts -> exit_invalid "its blocks do not imply its counts"
  | WrongBounds -> exit_invalid "its blocks do not imply its bounds"
  | WrongMargins -> exit_invalid "a margin is below 1, or more than sigma_r or sigma_next implies"
  | WrongBasis -> exit_invalid "a block's vectors fail the dominance test or the kernel test"
  | WrongDroppable -> exit_invalid "droppable is not proved to leave rank_ceil independent columns"
  | NotDefinite -> exit_invalid "the matrix is not proved positive definite"

let () =
  try
    match Sys.argv with
    | [| _; input_path; path |] -> check_files input_path None path
    | [| _; input_path; gradient_path; path |] -> check_files input_path (Some gradient_path) path
    | _ -> exit_with_error "usage: verikern-check INPUT.npy... CERTIFICATE"
  with
  | Sys_error message -> exit_with_error message
  | Assignment_certificate.Invalid reason -> exit_invalid reason
  (* The extracted list functions recurse once for each row or column. *)
  | Stack_overflow ->
      exit_with_error "the input's dimensions exceed the stack limit; raise it with ulimit -s"
