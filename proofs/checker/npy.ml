(* Reads a matrix or a vector in NumPy's .npy format, versions 1 to 3. Trusted. *)

let magic = "\x93NUMPY"

(* Returns the header dictionary and the offset of the data. *)
let split_header contents =
  if String.length contents < 12 || not (String.starts_with ~prefix:magic contents) then
    failwith "is not a .npy file";
  let offset, length =
    match String.get_uint8 contents 6 with
    | 1 -> (10, String.get_uint16_le contents 8)
    | 2 | 3 -> (12, Int32.to_int (String.get_int32_le contents 8))
    | version -> Printf.ksprintf failwith "has the unknown .npy version %d" version
  in
  if length < 0 || offset + length > String.length contents then failwith "has a truncated header";
  (String.sub contents offset length, offset + length)

(* Accepts the keys only in the order in which numpy.save writes them. *)
let parse_header header =
  try
    Scanf.sscanf header
      "{'descr': '%[^']', 'fortran_order': %[A-Za-z], 'shape': (%[0-9], %[0-9])%_[, ]} %!"
      (fun dtype order first second ->
        let shape = List.map int_of_string (if second = "" then [ first ] else [ first; second ]) in
        (dtype, List.assoc order [ ("True", true); ("False", false) ], shape))
  with Scanf.Scan_failure _ | Failure _ | End_of_file | Not_found ->
    failwith "does not have numpy.save's header for a one- or two-dimensional array"

(* A vector becomes a matrix of one column. *)
let parse_array ~is_vector contents : Verified.input =
  let header, data_offset = split_header contents in
  let dtype, is_column_major, shape = parse_header header in
  let row_count, col_count =
    match shape with
    | ([ length ] | [ 1; length ]) when is_vector -> (length, 1)
    | [ row_count; col_count ] -> (row_count, col_count)
    | _ -> failwith "is not a two-dimensional array"
  in
  let element, element_size =
    match dtype with
    | "<f8" -> (Verified.Float64, 8)
    | "<f4" -> (Verified.Float32, 4)
    | "<i8" -> (Verified.Int64, 8)
    | _ -> Printf.ksprintf failwith "has the dtype '%s'; expected '<f8', '<f4' or '<i8'" dtype
  in
  let data_size = String.length contents - data_offset in
  if not Z.(equal (of_int row_count * of_int col_count * of_int element_size) (of_int data_size))
  then
    Printf.ksprintf failwith "has %d bytes of data, which does not match its shape (%d, %d)"
      data_size row_count col_count;
  (* Z.of_bits reads a little-endian unsigned integer. *)
  let get_bits row col =
    let row = Z.to_int row and col = Z.to_int col in
    let index = if is_column_major then (col * row_count) + row else (row * col_count) + col in
    Z.of_bits (String.sub contents (data_offset + (index * element_size)) element_size)
  in
  { element; row_count = Z.of_int row_count; col_count = Z.of_int col_count; bits = get_bits }
