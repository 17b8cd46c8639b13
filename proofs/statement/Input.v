(** The value of an input array, from its bits. This directory is the whole specification of
    verikern-check. *)
From Coq Require Export ZArith Reals List.
From Flocq Require Binary Bits.
Local Open Scope R_scope.

Inductive element_type := Float64 | Float32 | Int64.

(** [bits i j] is the bit pattern of entry (i, j), read as an unsigned integer. *)
Record input :=
  { element : element_type; row_count : nat; col_count : nat; bits : nat -> nat -> Z }.

Inductive extended (A : Type) := Finite (value : A) | Infinity (negative : bool) | NotANumber.
Arguments Finite {A}.
Arguments Infinity {A}.
Arguments NotANumber {A}.

Definition float_value {precision max_exponent} (x : Binary.binary_float precision max_exponent) :=
  match x with
  | Binary.B754_infinity _ _ negative => Infinity negative
  | Binary.B754_nan _ _ _ _ _ => NotANumber
  | _ => Finite (Binary.B2R _ _ x)
  end.

Definition element_value (type : element_type) (bits : Z) : extended R :=
  match type with
  | Float64 => float_value (Bits.b64_of_bits bits)
  | Float32 => float_value (Bits.b32_of_bits bits)
  | Int64 => Finite (IZR (if bits <? 2 ^ 63 then bits else bits - 2 ^ 64)%Z)
  end.

Definition entry_value (x : input) (i j : nat) : extended R :=
  element_value (element x) (bits x i j).
Definition is_finite_entry (x : input) (i j : nat) : Prop := exists r, entry_value x i j = Finite r.

(** Each statement uses only finite entries. *)
Definition real_entry (x : input) (i j : nat) : R :=
  match entry_value x i j with Finite r => r | _ => 0 end.

(** The number significand * 2^exponent. *)
Record dyadic := { significand : Z; exponent : Z }.

Definition dyadic_value (d : dyadic) : R := IZR (significand d) * powerRZ 2 (exponent d).
