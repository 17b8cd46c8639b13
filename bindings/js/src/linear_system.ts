import type {Structs} from "./abi.js";
import {Call} from "./call.js";
import {copyMatrix, copyVector} from "./inputs.js";
import {read, readReals} from "./memory.js";
import type {Control, Matrix, MatrixLike, Vector} from "./types.js";

/** Bounds on each entry of a solution, with the shape of the right-hand side. */
export interface SolutionEnclosure<Values> {
  lower: Values;
  upper: Values;
}

export interface LogDeterminant {
  /** The exact sign of the determinant: -1, 0 or 1. */
  sign: number;
  /** Bounds on the natural logarithm of its magnitude. Both are -Infinity if the sign is 0. */
  lower: number;
  upper: number;
}

function isMatrix(b: Vector|MatrixLike): b is MatrixLike {
  if (Array.isArray(b)) return typeof b[0] === "object";
  return typeof b === "object" && b !== null && "data" in b;
}

function copyColumn(call: Call, b: Vector): Structs["matrix"] {
  const {data, size} = copyVector(call, b, "b");
  return {data, rows: size, cols: 1, rowStride: 1, colStride: 1};
}

/**
 * Encloses the solution x of a x = b, for a vector `b` or for each column of a matrix `b`. In each
 * column, no interval is wider than 1e-14 of the largest |x_i|. Throws an error with the code
 * "singular" exactly when `a` is singular.
 */
export function encloseSolution(a: MatrixLike, b: Vector, control?: Control):
  SolutionEnclosure<Float64Array>;
export function encloseSolution(a: MatrixLike, b: MatrixLike, control?: Control):
  SolutionEnclosure<Matrix>;
export function encloseSolution(a: MatrixLike, b: Vector|MatrixLike, control: Control = {}):
  SolutionEnclosure<Float64Array|Matrix> {
  return Call.withOnly(control, [], (call) => {
    const output = call.allocateOutput("solutionEnclosure");
    const matrix = copyMatrix(call, a, "a");
    const rightSides = isMatrix(b) ? copyMatrix(call, b, "b") : copyColumn(call, b);
    call.run("encloseSolution", matrix, rightSides, output);
    const {lower, upper, rows, cols} = read("solutionEnclosure", output);
    const readBounds = (address: number): Float64Array|Matrix => {
      const data = readReals(call.freeOnExit(address), rows * cols);
      return isMatrix(b) ? {data, rows, cols} : data;
    };
    return {lower: readBounds(lower), upper: readBounds(upper)};
  });
}

/** The exact sign of the determinant, and bounds on log |det a|. */
export function encloseLogDeterminant(a: MatrixLike, control: Control = {}): LogDeterminant {
  return Call.withOnly(control, [], (call) => {
    const output = call.allocateOutput("logDeterminant");
    call.run("encloseLogDeterminant", copyMatrix(call, a, "a"), output);
    return read("logDeterminant", output);
  });
}
