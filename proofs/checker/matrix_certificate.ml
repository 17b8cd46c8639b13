(* Reads a matrix certificate, version 1 (docs/certificates/matrix.md). Trusted.

   Each token is read in a [let] of its own, because OCaml does not fix the order of evaluation of
   arguments and record fields. *)

module V = Verified

type answer =
  | Inertia of { tol : V.dyadic; positive : Z.t; zero : Z.t; negative : Z.t }
  | Exact_rank of Z.t
  | Matrix_rank of { decision : V.rank_decision; weight_denominator : Z.t; definite : V.basis }
  | Gram_rank of { decision : V.rank_decision; definite : V.basis }
  | Decrement of { lower : V.dyadic; upper : V.extended_dyadic; definite : V.basis }

type certificate = { shape : int * int; answer : answer; blocks : V.block list }

let magic = "verikern-matrix-certificate"
let scan_token channel = Scanf.bscanf channel " %s" Fun.id
let has_magic contents = scan_token (Scanf.Scanning.from_string contents) = magic
let is_decimal c = '0' <= c && c <= '9'
let is_hexadecimal c = is_decimal c || ('a' <= c && c <= 'f')

(* Raises Exit unless [text] has 1 to [max_length] digits, after a minus sign if [is_signed]. *)
let parse_digits ?(is_signed = false) base max_length text =
  let start = if is_signed && String.starts_with ~prefix:"-" text then 1 else 0 in
  let digits = String.sub text start (String.length text - start) in
  let is_digit = if base = 16 then is_hexadecimal else is_decimal in
  if digits = "" || String.length digits > max_length || not (String.for_all is_digit digits) then
    raise Exit;
  let magnitude = Z.of_string_base base digits in
  if start = 1 then Z.neg magnitude else magnitude

let parse_real text : V.dyadic =
  match String.split_on_char 'p' text with
  | [ prefixed; exponent ] when String.starts_with ~prefix:"0x" prefixed ->
      let significand = parse_digits 16 14 (String.sub prefixed 2 (String.length prefixed - 2)) in
      let exponent = parse_digits ~is_signed:true 10 4 exponent in
      if Z.numbits significand > 53 || Z.(lt exponent ~$(-1074) || gt exponent ~$971) then
        raise Exit;
      { significand; exponent }
  | _ -> raise Exit

let parse_certificate contents : certificate =
  let channel = Scanf.Scanning.from_string contents and token_count = ref 0 in
  let read expected parse =
    let token = scan_token channel in
    incr token_count;
    try parse token
    with Exit ->
      Printf.ksprintf failwith "token %d is %S; expected %s" !token_count
        (String.sub token 0 (min 40 (String.length token)))
        expected
  in
  let read_word word = read word (fun token -> if token <> word then raise Exit) in
  let read_field name read_value = read_word name; read_value () in
  let read_count ?(accepts = fun _ -> true) expected () =
    read expected (fun token ->
        let count = Z.to_int (parse_digits 10 15 token) in
        if accepts count then count else raise Exit)
  in
  let read_up_to limit =
    read_count ~accepts:(fun count -> count <= limit) (Printf.sprintf "a count up to %d" limit)
  in
  let read_natural () = Z.of_int (read_count "a count" ()) in
  let read_real () = read "a nonnegative double" parse_real in
  let read_bound () =
    read "a nonnegative double or inf" (function "inf" -> None | token -> Some (parse_real token))
  in
  let read_list read_length read_item () = List.init (read_length ()) (fun _ -> read_item ()) in
  let read_integer max_length () = read "an integer" (parse_digits ~is_signed:true 16 max_length) in
  let read_denominator max_length () =
    read "a positive integer" (fun token ->
        let value = parse_digits 16 max_length token in
        if Z.sign value > 0 then value else raise Exit)
  in

  List.iter read_word [ magic; "version"; "1"; "kind" ];
  let kinds = [ "inertia"; "exact_rank"; "matrix_rank"; "gram_rank"; "decrement" ] in
  let kind = read "a kind" (fun token -> if List.mem token kinds then token else raise Exit) in
  let row_count = read_field "shape" (read_count "a count") in
  let col_count = read_count "a count" () in
  let order = if kind = "decrement" then col_count + 1 else min row_count col_count in
  let max_length = 8192 * (min col_count (1 lsl 40) + 1) in
  let read_basis read_length entry_count =
    read_list read_length (read_list (fun () -> entry_count) (read_integer max_length))
  in
  let read_definite size =
    read_field "definite" (read_basis (read_count ~accepts:(( = ) size) (string_of_int size)) size)
  in
  let answer =
    match kind with
    | "inertia" ->
        let tol = read_field "tol" read_real in
        let positive = read_field "positive" read_natural in
        let zero = read_field "zero" read_natural in
        Inertia { tol; positive; zero; negative = read_field "negative" read_natural }
    | "exact_rank" -> Exact_rank (read_field "rank" read_natural)
    | "decrement" ->
        let lower = read_field "lower" read_real in
        let upper = read_field "upper" read_bound in
        Decrement { lower; upper; definite = read_definite col_count }
    | _ ->
        let tol = read_field "tol" read_real in
        let gap = read_field "gap" read_real in
        let read_scale_count =
          read_count ~accepts:(fun count -> count = 0 || count = col_count) "0 or the column count"
        in
        let column_scales = read_field "column_scales" (read_list read_scale_count read_real) in
        let rank_floor = read_field "rank_floor" read_natural in
        let rank_ceil = Z.of_int (read_field "rank_ceil" (read_up_to order)) in
        let sigma_r = read_field "sigma_r" read_bound in
        let sigma_next = read_field "sigma_next" read_real in
        let margin_high = read_field "margin_high" read_bound in
        let margin_low = read_field "margin_low" read_bound in
        let droppable = read_field "droppable" (read_list (read_up_to col_count) read_natural) in
        let weight_denominator = read_field "weight_denominator" (read_denominator max_length) in
        let definite = read_definite (Z.to_int rank_ceil) in
        let decision : V.rank_decision =
          { tol; gap; column_scales; rank_floor; rank_ceil; sigma_r; sigma_next; margin_high;
            margin_low; droppable }
        in
        if kind = "gram_rank" then Gram_rank { decision; definite }
        else Matrix_rank { decision; weight_denominator; definite }
  in
  let read_block () : V.block =
    let qnum = read_field "shift" (read_integer 4096) in
    let qden = read_denominator 4096 () in
    let read_vectors name earlier =
      read_field name (read_basis (read_up_to (order - List.length earlier)) order)
    in
    let above = read_vectors "above" [] in
    let equal = read_vectors "equal" above in
    { shift = { qnum; qden }; above; equal; below = read_vectors "below" (above @ equal) }
  in
  let blocks = read_field "shifts" (read_list (read_up_to 8) read_block) in
  read_word "end";
  read "the end of the file" (fun token -> if token <> "" then raise Exit);
  { shape = (row_count, col_count); answer; blocks }
