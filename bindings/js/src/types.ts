/** Numbers in an array or a typed array. A bigint must convert exactly. */
export type Vector = ArrayLike<number>|ArrayLike<bigint>;

/** Entry (i, j) is `data[offset + i * rowStride + j * colStride]`; row-major by default. */
export interface MatrixView {
  data: Vector;
  rows: number;
  cols: number;
  rowStride?: number;
  colStride?: number;
  offset?: number;
}

/** A list of rows, or a view. */
export type MatrixLike = readonly Vector[]|MatrixView;

/** A row-major result. It is also valid as an input. */
export interface Matrix<Data = Float64Array> {
  data: Data;
  rows: number;
  cols: number;
}

/** The terms of a sum: also any iterable, such as a `Set` or the values of a `Map`. */
export type Terms = Vector|Iterable<number|bigint>;

/** The option of every function of a symmetric matrix. */
export interface TriangleOption {
  /**
   * The triangle to read. By default it is the lower one, and the upper one must be zero or agree
   * with it to rounding.
   */
  triangle?: "lower"|"upper";
}

/** The options that every long call accepts. */
export interface Control {
  /** Working memory, including the copies of the inputs. WebAssembly has at most 2 GiB. */
  maxBytes?: number;
  /** Elementary operations. Default 1e14. */
  maxWork?: number;
  /** Gets a fraction in [0, 1]. Throwing cancels the call, and the error reaches its caller. */
  progress?: (fraction: number) => void;
}

export type ErrorCode =|"invalid_argument"|"infeasible"|"not_positive_definite"|"not_converged"|
  "unsupported"|"over_budget"|"out_of_memory"|"cancelled"|"singular";

export class VerikernError extends Error {
  /**
   * With "infeasible": members of the shorter side, and the smaller set that they may be matched
   * to.
   */
  witness?: {rows: Int32Array; cols: Int32Array};

  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
    this.name = "VerikernError";
  }
}

/** @internal */
export function throwInvalidArgument(message: string): never {
  throw new VerikernError("invalid_argument", message);
}

// The types used by the generated abi.ts.

export type Scalar = number|bigint|boolean;
/** Fields that are omitted keep their defaults. */
export type StructInit<T> = {
  [K in keyof T]?: T[K] extends object ? StructInit<T[K]>: Scalar
};

export interface Layout<Struct, Call> {
  size: number;
  read(address: number): Struct;
  /** Rejects a field that the struct does not have. */
  write(address: number, value: StructInit<Struct>): void;
  /** Returns the address of a new struct. */
  create(call: Call, value: StructInit<Struct>): number;
}
