import type {Structs} from "./abi.js";
import {Call} from "./call.js";
import {copyMatrix, copyOptionalVector, copySymmetricMatrix, copyVector, getEpsilon} from "./inputs.js";
import {read, readIndices, readReals} from "./memory.js";
import {type Control, type Matrix, type MatrixLike, throwInvalidArgument, type TriangleOption, type Vector, VerikernError} from "./types.js";

/** verikern/c/decision.h defines each field. */
export interface Rank {
  certified: boolean;
  /** Null unless certified. */
  rank: number|null;
  rankFloor: number;
  rankCeil: number;
  sigmaR: number;
  sigmaNext: number;
  marginLow: number;
  marginHigh: number;
  sigmaInBand: number|null;
  tol: number;
  gap: number;
  /** Columns whose removal leaves independent ones; later ones by preference. */
  droppable: Int32Array;
  /** For each droppable column, an estimate of the kept ones that it depends on, if computed. */
  dependencies: Int32Array[]|null;
  /** Nonzero columns whose unscaled norm is below `tol` times the largest. */
  negligibleColumns: Int32Array;
  /** Why the decision is incomplete, if the budget ran out. */
  unfinished: string|null;
  /** The rank, so that `==`, `<` and `Number` apply to it. Throws if it is not certified. */
  valueOf(): number;
}

export interface RankOptions extends Control {
  /** The default follows the precision of the input: a Float32Array has a larger one. */
  tol?: number;
  /** Default 1. */
  gap?: number;
  /** The machine epsilon of the data, for the default `tol`. By default, that of the array type. */
  inputEpsilon?: number;
  /** Divides each column in place of its norm. After demeaning, pass the norms from before. */
  columnScales?: Vector;
  /** Whether to estimate dependencies. By default, for at most max(2 rows, 256) columns. */
  dependencies?: boolean;
}

export interface Enclosure {
  lower: number;
  upper: number;
}

function getCertifiedRank(this: Rank): number {
  if (this.rank !== null) return this.rank;
  const range = `from rankFloor = ${this.rankFloor} to rankCeil = ${this.rankCeil}`;
  throw new VerikernError("unsupported", `the rank is not certified: it is ${range}`);
}

function readDependencies(call: Call, startsAddress: number, columnsAddress: number, count: number):
  Int32Array[]|null {
  if (startsAddress === 0) return null;
  const starts = readIndices(call.freeOnExit(startsAddress), count + 1);
  const columns = readIndices(call.freeOnExit(columnsAddress), starts[count]);
  return Array.from({length: count}, (_, k) => columns.subarray(starts[k], starts[k + 1]));
}

function readRank(call: Call, address: number): Rank {
  const {
    droppable,
    droppableCount,
    unfinished,
    negligibleColumns,
    negligibleCount,
    dependencyStarts,
    dependencyColumns,
    ...fields
  } = read("rank", address);
  const rank = {
    ...fields,
    certified: fields.certified !== 0,
    rank: fields.certified ? fields.rankFloor : null,
    sigmaInBand: Number.isNaN(fields.sigmaInBand) ? null : fields.sigmaInBand,
    droppable: readIndices(call.freeOnExit(droppable), droppableCount),
    dependencies: readDependencies(call, dependencyStarts, dependencyColumns, droppableCount),
    negligibleColumns: readIndices(call.freeOnExit(negligibleColumns), negligibleCount),
    unfinished: unfinished.message || null,
  };
  // Not enumerable, so that a spread, JSON and deep comparisons see only the fields.
  return Object.defineProperty(rank, "valueOf", {value: getCertifiedRank}) as Rank;
}

function decideRank(
  call: Call,
  name: "matrixRank"|"gramRank",
  matrix: Structs["matrix"],
  {columnScales, dependencies, ...options}: Omit<RankOptions, keyof Control>&{nRows?: number},
): Rank {
  const scales =
    columnScales === undefined ? undefined : copyVector(call, columnScales, "columnScales");
  // To the library, an empty vector means no scales.
  if (scales?.size === 0 && matrix.cols !== 0) {
    throwInvalidArgument("columnScales is empty; give one for each column");
  }
  const settings = {
    ...options,
    hasTol: options.tol !== undefined,
    columnScales: scales,
    findNegligibleColumns: true,
    dependencyPolicy: dependencies === undefined ? 1 :
      dependencies                               ? 2 :
                                                   0,
  };
  const output = call.allocateOutput("rank");
  call.run(name, matrix, settings, output);
  return readRank(call, output);
}

/** The rank by the given singular values, certified if none lies in the band around `tol`. */
export function certifiedRank(
  singularValues: Vector, tol: number, gap: number, control: Control = {}
): Rank {
  return Call.withOnly(control, [], (call) => {
    const output = call.allocateOutput("rank");
    call.run("certifiedRank", copyVector(call, singularValues, "singularValues"), tol, gap, output);
    return readRank(call, output);
  });
}

/** The same decision on the true singular values of `x` with its columns scaled to unit length. */
export function matrixRank(x: MatrixLike, options: RankOptions = {}): Rank {
  return Call.with(options, (call, rest) => {
    const matrix = copyMatrix(call, x, "x");
    const {inputEpsilon = getEpsilon(x)} = rest;
    return decideRank(call, "matrixRank", matrix, {...rest, inputEpsilon});
  });
}

/** The same for a Gram matrix. It needs `tol`, or `nRows`, the number of rows summed. */
export function gramRank(g: MatrixLike, options: RankOptions&TriangleOption&{nRows?: number}):
  Rank {
  return Call.with(options, (call, {triangle, ...rest}) => {
    const matrix = copySymmetricMatrix(call, g, "g", triangle);
    const {inputEpsilon = getEpsilon(g)} = rest;
    return decideRank(call, "gramRank", matrix, {...rest, inputEpsilon});
  });
}

/** `g` scaled to a unit diagonal, or by powers of two with `exact`, and the scales. */
export function equilibrateGram(
  g: MatrixLike,
  options: {exact?: boolean}&TriangleOption&Control = {},
): {c: Matrix; s: Float64Array} {
  const {exact = false, triangle} = options;
  return Call.withOnly(options, ["exact", "triangle"], (call) => {
    const output = call.allocateOutput("equilibrated");
    call.run("equilibrateGram", copySymmetricMatrix(call, g, "g", triangle), exact, output);
    const {c, s, size} = read("equilibrated", output);
    const data = readReals(call.freeOnExit(c), size * size);
    return {c: {data, rows: size, cols: size}, s: readReals(call.freeOnExit(s), size)};
  });
}

/** Encloses each singular value, the largest first. */
export function singularValueBounds(
  x: MatrixLike,
  control: Control = {},
): {lower: Float64Array; upper: Float64Array} {
  return Call.withOnly(control, [], (call) => {
    const output = call.allocateOutput("spectrum");
    call.run("singularValueBounds", copyMatrix(call, x, "x"), output);
    const {lower, upper, size} = read("spectrum", output);
    return {
      lower: readReals(call.freeOnExit(lower), size),
      upper: readReals(call.freeOnExit(upper), size)
    };
  });
}

/** The rank over the real numbers. */
export function exactRank(x: MatrixLike, control: Control = {}): number {
  return Call.withOnly(control, [], (call) => {
    const rank = call.allocateOutput();
    call.run("exactRank", copyMatrix(call, x, "x"), rank);
    return read("uint32", rank);
  });
}

/** The exact number of eigenvalues of each sign. Those from `-tol` to `tol` count as zero. */
export function inertia(
  a: MatrixLike,
  options: {tol?: number}&TriangleOption&Control = {},
): {positive: number; zero: number; negative: number} {
  const {tol = 0, triangle} = options;
  return Call.withOnly(options, ["tol", "triangle"], (call) => {
    const signs = call.allocateOutput("signs");
    call.run("inertiaWithTolerance", copySymmetricMatrix(call, a, "a", triangle), tol, signs);
    return read("signs", signs);
  });
}

/** Encloses g' H^-1 g from four numbers taken as exact; null unless the last is positive. */
export function newtonDecrementEnclosure(
  gDotZ: number,
  rDotZ: number,
  rNormSq: number,
  lambdaMinLower: number,
): Enclosure|null {
  return Call.with({}, (call) => {
    const output = call.allocateOutput("enclosure");
    try {
      call.run("newtonDecrementEnclosure", gDotZ, rDotZ, rNormSq, lambdaMinLower, output);
    } catch (error) {
      if (error instanceof VerikernError && error.code === "not_positive_definite") return null;
      throw error;
    }
    return read("enclosure", output);
  });
}

export interface DecrementOptions extends TriangleOption, Control {
  /** A guess at h^-1 g, which is not trusted. */
  z?: Vector;
  /** Whether the result has a `step`. */
  returnStep?: boolean;
}

/**
 * Encloses the squared Newton decrement g' h^-1 g. With `returnStep`, `step` is h^-1 g to about
 * working precision, which Newton's method subtracts from its iterate.
 */
export function newtonDecrement(
  h: MatrixLike, g: Vector, options: DecrementOptions&{returnStep: true}
): Enclosure&{step: Float64Array};
export function newtonDecrement(h: MatrixLike, g: Vector, options?: DecrementOptions): Enclosure;
export function newtonDecrement(h: MatrixLike, g: Vector, options: DecrementOptions = {}):
  Enclosure&{
  step?: Float64Array
}
{
  const {z, returnStep = false, triangle} = options;
  return Call.withOnly(options, ["z", "returnStep", "triangle"], (call) => {
    const output = call.allocateOutput("enclosure");
    const hessian = copySymmetricMatrix(call, h, "h", triangle);
    const gradient = copyVector(call, g, "g"), guess = copyOptionalVector(call, z, "z");
    if (!returnStep) {
      call.run("newtonDecrement", hessian, gradient, guess, output);
      return read("enclosure", output);
    }
    const step = call.allocateOutput();
    call.run("newtonStep", hessian, gradient, guess, output, step);
    return {
      ...read("enclosure", output),
      step: readReals(call.freeOutputOnExit(step), hessian.rows)
    };
  });
}
