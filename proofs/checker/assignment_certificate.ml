(* Reads an assignment certificate, version 1 or 2 (docs/certificates/assignment.md). Trusted.

   The extracted code represents a natural number by a Z.t, so none may be negative. *)

(* A well-formed certificate that no input can make valid. *)
exception Invalid of string

(* A JSON value and its path from the root, for error messages. *)
type field = { json : Yojson.Safe.t; path : string }

let fail field problem = failwith (String.trim (field.path ^ " " ^ problem))

let find_member field key =
  match field.json with
  | `Assoc members -> (
      match List.filter (fun (name, _) -> name = key) members with
      | [] -> None
      | [ (_, json) ] -> Some { json; path = field.path ^ "." ^ key }
      | _ -> fail field (Printf.sprintf "has the field '%s' more than once" key))
  | _ -> fail field "is not a JSON object"

let get_member field key =
  match find_member field key with
  | Some member -> member
  | None -> fail field (Printf.sprintf "has no field '%s'" key)

let read_optional field key read ~default =
  Option.fold (find_member field key) ~none:default ~some:read

let read_list read field =
  match field.json with
  | `List items ->
      List.mapi (fun k json -> read { json; path = Printf.sprintf "%s[%d]" field.path k }) items
  | _ -> fail field "is not a list"

let read_boolean field =
  match field.json with `Bool value -> value | _ -> fail field "is not true or false"

let read_integer field =
  match field.json with `Int value -> Z.of_int value | _ -> fail field "is not an integer"

let read_natural field =
  let value = read_integer field in
  if Z.sign value < 0 then raise (Invalid (field.path ^ " is negative"));
  value

(* -1 stands for staying unmatched. *)
let read_partner field = if field.json = `Int (-1) then None else Some (read_natural field)
let max_digit_count = 2000

let read_decimal field : Verified.decimal =
  let text = match field.json with `String text -> text | _ -> fail field "is not a string" in
  let is_negative = String.starts_with ~prefix:"-" text in
  let magnitude = if is_negative then String.sub text 1 (String.length text - 1) else text in
  let integer_part, fraction =
    match String.split_on_char '.' magnitude with
    | [ integer_part ] -> (integer_part, "")
    | [ integer_part; fraction ] -> (integer_part, fraction)
    | _ -> fail field "has more than one decimal point"
  in
  let digits = integer_part ^ fraction in
  if integer_part = "" || not (String.for_all (fun c -> '0' <= c && c <= '9') digits) then
    fail field "is not a decimal number";
  if String.length digits > max_digit_count then
    fail field (Printf.sprintf "has more than %d digits" max_digit_count);
  let value = Z.of_string_base 10 digits in
  {
    digits = (if is_negative then Z.neg value else value);
    fraction_length = Z.of_int (String.length fraction);
  }

let read_indices field key = read_list read_natural (get_member field key)
let read_decimals field key = read_list read_decimal (get_member field key)

let read_witness field : Verified.hall_witness =
  { witness_rows = read_indices field "rows"; witness_cols = read_indices field "cols" }

let read_capacity field =
  match field.json with
  | `Int value when 0 <= value && value < 1 lsl 53 -> Z.of_int value
  | _ -> fail field "is not an integer from 0 to 2^53 - 1"

let read_assignment field : Verified.certified_assignment =
  let rows = read_indices field "rows" and cols = read_indices field "cols" in
  if List.compare_lengths rows cols <> 0 then
    raise (Invalid (field.path ^ " has rows and cols of different lengths"));
  {
    matched_pairs = List.combine rows cols;
    claimed_total = read_decimal (get_member field "total");
    row_duals = read_decimals field "row_duals";
    col_duals = read_decimals field "col_duals";
    penalty_exponent = read_optional field "penalty_exponent" read_integer ~default:Z.zero;
    fixed_count = read_optional field "fixed" read_natural ~default:Z.zero;
    barred_partners = read_optional field "barred" (read_list read_partner) ~default:[];
  }

let read_one_or_each size read field =
  let items = read_list read field in
  if not (List.mem (List.length items) [ 1; Z.to_int size ]) then
    fail field ("needs 1 or " ^ Z.to_string size ^ " items");
  items

let read_form root (row_count, col_count) ~allows_null : Verified.problem_form =
  let read_cost field =
    if allows_null && field.json = `Null then None else Some (read_decimal field)
  in
  let read_costs size key = read_one_or_each size read_cost (get_member root key) in
  let has key = Option.is_some (find_member root key) in
  let is_gated = has "unmatched_row_cost" || has "unmatched_col_cost" in
  match (is_gated, read_optional root "max_cardinality" read_boolean ~default:false) with
  | false, false -> Plain
  | false, true -> MaxCardinality
  | true, false ->
      Gated (read_costs row_count "unmatched_row_cost", read_costs col_count "unmatched_col_cost")
  | true, true -> fail root "has both max_cardinality and unmatched costs"

let read_body root : Verified.certificate_body =
  match List.map (find_member root) [ "assignments"; "bottleneck"; "witness" ] with
  | [ Some { json = `List []; path }; _; None ] -> failwith (path ^ " is empty")
  | [ Some assignments; None; None ] -> Assignments (read_list read_assignment assignments)
  | [ Some assignments; Some bottleneck; None ] -> (
      let value = read_decimal (get_member bottleneck "value") in
      match read_list read_assignment assignments with
      | [ assignment ] -> Bottleneck (assignment, value, read_witness bottleneck)
      | _ -> raise (Invalid "it has a bottleneck and several assignments"))
  | [ None; None; Some witness ] -> Infeasible (read_witness witness)
  | _ -> fail root "needs either 'witness', or 'assignments' with an optional 'bottleneck'"

let require_string expected field =
  if field.json <> `String expected then fail field (Printf.sprintf "is not \"%s\"" expected)

let parse_certificate contents : Verified.certificate =
  let json =
    try Yojson.Safe.from_string contents
    with Yojson.Json_error message -> failwith ("is not JSON: " ^ message)
  in
  let root = { json; path = "" } in
  require_string "verikern-assignment-certificate" (get_member root "format");
  let version = get_member root "version" in
  (match version.json with
  | `Int 1 ->
      List.filter_map (find_member root) [ "nan_policy"; "col_capacities"; "bottleneck" ]
      |> List.iter (fun field -> fail field "needs version 2")
  | `Int 2 -> ()
  | _ -> fail version "is not 1 or 2");
  let nan_policy = find_member root "nan_policy" in
  Option.iter (require_string "forbid") nan_policy;
  let shape =
    match read_indices root "shape" with
    | [ row_count; col_count ] -> (row_count, col_count)
    | _ -> fail (get_member root "shape") "is not [rows, columns]"
  in
  {
    shape;
    maximize = read_boolean (get_member root "maximize");
    forbids_nan = Option.is_some nan_policy;
    col_capacities =
      Option.map (read_one_or_each (snd shape) read_capacity) (find_member root "col_capacities");
    form = read_form root shape ~allows_null:(version.json = `Int 2);
    body = read_body root;
  }
