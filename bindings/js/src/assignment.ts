import {layouts, type Structs} from "./abi.js";
import {Call} from "./call.js";
import {type Fraction, readFractionsLazily} from "./fraction.js";
import {copyMatrix, copyVector, getLength, toEnumValue} from "./inputs.js";
import {read, readIndices, readStructs} from "./memory.js";
import {type Control, type MatrixLike, type StructInit, throwInvalidArgument, type Vector, VerikernError} from "./types.js";

/** Compressed rows: row i owns the entries from `rowStarts[i]` to `rowStarts[i + 1]`. */
export interface SparseCosts {
  data: Vector;
  columns: Vector;
  rowStarts: Vector;
  cols: number;
}

/** Bigints are exact 64-bit costs. Infinity, or an absent sparse entry, forbids a pair. */
export type Costs = MatrixLike|SparseCosts;

/** Infinity (-Infinity when maximising) means that a row or column must be matched. */
export interface Gates {
  /**
   * What an unmatched row or column adds to the total: one number, or [for rows, for columns]. At
   * least one side must be an array, as in [[0.1], [9]]: two numbers could be the costs of two
   * rows.
   */
  unmatchedCost?: number|bigint|[rows: Vector, cols: number|Vector]|[rows: number, cols: Vector];
  /**
   * One number for all rows, or one for each. It overrides that side of `unmatchedCost`, and a
   * side without any cost has 0.
   */
  unmatchedRowCost?: number|bigint|Vector;
  /** As `unmatchedRowCost`. With capacities it is charged for each unused unit. */
  unmatchedColCost?: number|bigint|Vector;
}

export interface BottleneckOptions extends Control {
  maximize?: boolean;
  /** Whether a NaN cost is an error (the default), or forbids its pair. */
  nanPolicy?: "raise"|"forbid";
  /**
   * How many rows a column takes at most: one integer for all, or one for each. Every row must
   * then be matched, unless unmatched costs or `maxCardinality` say otherwise.
   */
  colCapacities?: number|bigint|Vector;
  /** Check the duals against every cost in exact arithmetic before returning. */
  verify?: boolean;
}

export interface AssignmentOptions extends BottleneckOptions, Gates {
  /** Among equal optima: SciPy's (the default), or any. */
  ties?: "scipy"|"any";
  /** Match as many pairs as possible, then optimise. */
  maxCardinality?: boolean;
}

export interface BatchOptions extends AssignmentOptions {
  /** The unmatched costs of each problem, in place of the shared ones. */
  gates?: readonly Gates[];
}

export interface RankingOptions extends AssignmentOptions {
  /** Omit the assignments whose exact total is above this (below it when maximising). */
  maxTotal?: number;
}

/** Row `rows[k]` is matched to column `cols[k]`, and `rows` ascends. */
export interface Pairs {
  rows: Int32Array;
  cols: Int32Array;
}

/** An exact optimum with the duals that prove it, as verikern/c/assignment.h describes them. */
export interface Assignment extends Pairs {
  readonly total: Fraction;
  readonly rowDuals: Fraction[];
  readonly colDuals: Fraction[];
  /** `total`, rounded once to nearest. */
  totalFloat: number;
  /** The column of each row; -1 if it is unmatched. */
  colOfRow: Int32Array;
  unmatchedRows: Int32Array;
  /** The columns without any row. */
  unmatchedCols: Int32Array;
  penaltyExponent: number;
  fixed: number;
  barred: Int32Array;
}

/** Its duals hold for the costs that are no worse than `bottleneck`. */
export interface BottleneckAssignment extends Assignment {
  /** The largest cost of a pair (the smallest when maximising); null if there are no pairs. */
  readonly bottleneck: Fraction|null;
  /** A violation of Hall's condition among the costs that are better than `bottleneck`. */
  readonly witness: {rows: Int32Array; cols: Int32Array};
}

const C_TYPES = {
  float64: 0,
  int64: 2
};
const GATES = ["unmatchedCost", "unmatchedRowCost", "unmatchedColCost"];
const OPTIONS =
  ["maximize", "ties", "maxCardinality", "verify", "nanPolicy", "colCapacities", ...GATES];
const TIES = ["scipy", "any"];
const NAN_POLICIES = ["raise", "forbid"];

type CCosts = StructInit<Structs["costs"]>&{
  rows: number;
  cols: number
};
type COptions = StructInit<Structs["assignmentOptions"]>;

function isAllBigInt(list: Vector|undefined): boolean {
  return typeof list?.[0] === "bigint" &&
    Array.prototype.every.call(list, (value) => typeof value === "bigint");
}

function selectElementType(cost: Costs): "float64"|"int64" {
  const allBig = Array.isArray(cost) ? isAllBigInt(cost[0]) && cost.every(isAllBigInt) :
                                       isAllBigInt((cost as SparseCosts)?.data);
  return allBig ? "int64" : "float64";
}

function copyCosts(call: Call, cost: Costs, name: string): CCosts {
  const element = selectElementType(cost);
  const type = C_TYPES[element];
  if (!(cost instanceof Object && "rowStarts" in cost)) {
    const {data, rows, cols, rowStride, colStride} = copyMatrix(call, cost, name, element);
    return {data, rows, cols, rowStride, colStride, type};
  }
  const data = copyVector(call, cost.data, `${name}.data`, element);
  const columns = copyVector(call, cost.columns, `${name}.columns`, "int64");
  const starts = copyVector(call, cost.rowStarts, `${name}.rowStarts`, "int64");
  if (columns.size !== data.size) throwInvalidArgument(`${name} needs as many columns as data`);
  if (starts.size === 0)
    throwInvalidArgument(`${name}.rowStarts needs one more entry than there are rows`);
  const shape = {rows: starts.size - 1, cols: cost.cols, entries: data.size};
  return {data: data.data, type, rowStarts: starts.data, columns: columns.data, ...shape};
}

function isScalar(value: unknown): value is number|bigint {
  return typeof value === "number" || typeof value === "bigint";
}

function toVector(value: number|bigint|Vector): Vector {
  return isScalar(value) ? [value] as Vector : value;
}

/** Returns the costs for rows and for columns, each with one entry for all or one for each. */
function splitUnmatchedCost(cost: NonNullable<Gates["unmatchedCost"]>): Vector[] {
  if (isScalar(cost)) return [toVector(cost), toVector(cost)];
  if (!Array.isArray(cost) || cost.length !== 2 || (isScalar(cost[0]) && isScalar(cost[1]))) {
    throwInvalidArgument(
      "unmatchedCost must be one number, or [for rows, for columns] with at least one side an " +
      "array, as in [[0.1], [9]]"
    );
  }
  return [toVector(cost[0]), toVector(cost[1])];
}

function rejectUnknownOptions(options: object, names: string[]): void {
  for (const key in options) {
    if (!names.includes(key)) throwInvalidArgument(`there is no option ${key}`);
  }
}

/**
 * C reads an empty vector as an absent option. So a side without members gets one unused number,
 * and an empty vector for another side is rejected here.
 */
function copyPerIndexValues(
  call: Call,
  values: number|bigint|Vector,
  name: string,
  count: number,
  type?: "int64",
): Structs["vector"] {
  const vector = toVector(values);
  if (getLength(vector, name) !== 0) return copyVector(call, vector, name, type);
  if (count !== 0) throwInvalidArgument(`${name} has 0 values, but needs 1 or ${count}`);
  return copyVector(call, [0], name, type);
}

/** `prefix` locates `gates` in error messages. */
function copyGates(call: Call, gates: Gates, cost: CCosts, prefix = ""): COptions {
  const shared = gates.unmatchedCost === undefined ? [] : splitUnmatchedCost(gates.unmatchedCost);
  const copySide = (side: 0|1, key: "unmatchedRowCost"|"unmatchedColCost", count: number) => {
    const values = gates[key] ?? shared[side];
    if (values === undefined) return undefined;
    const name = gates[key] === undefined ? `unmatchedCost[${side}]` : key;
    return copyPerIndexValues(call, values, prefix + name, count);
  };
  return {
    unmatchedRowCost: copySide(0, "unmatchedRowCost", cost.rows),
    unmatchedColCost: copySide(1, "unmatchedColCost", cost.cols),
  };
}

function toAssignmentOptions(call: Call, options: AssignmentOptions, cost: CCosts): COptions {
  rejectUnknownOptions(options, OPTIONS);
  const {maximize, maxCardinality, verify, colCapacities} = options;
  const settings: COptions = {
    maximize,
    maxCardinality,
    verify,
    ties: toEnumValue(options.ties, TIES, "ties"),
    nanPolicy: toEnumValue(options.nanPolicy, NAN_POLICIES, "nanPolicy"),
  };
  if (colCapacities !== undefined) {
    settings.colCapacities =
      copyPerIndexValues(call, colCapacities, "colCapacities", cost.cols, "int64");
  }
  const isGated = GATES.some((key) => options[key as keyof Gates] !== undefined);
  return isGated ? Object.assign(settings, copyGates(call, options, cost)) : settings;
}

function readPairs({rows, cols, pairs}: Structs["assignment"]): Pairs {
  return {rows: readIndices(rows, pairs), cols: readIndices(cols, pairs)};
}

class Solution implements Assignment {
  readonly rows: Int32Array;
  readonly cols: Int32Array;
  readonly totalFloat: number;
  readonly colOfRow: Int32Array;
  readonly unmatchedRows: Int32Array;
  readonly unmatchedCols: Int32Array;
  readonly penaltyExponent: number;
  readonly fixed: number;
  readonly barred: Int32Array;
  readonly #total: () => Fraction[];
  readonly #rowDuals: () => Fraction[];
  readonly #colDuals: () => Fraction[];

  constructor(result: Structs["assignment"]) {
    this.rows = readIndices(result.rows, result.pairs);
    this.cols = readIndices(result.cols, result.pairs);
    this.totalFloat = result.totalFloat;
    this.colOfRow = readIndices(result.colOfRow, result.rowCount);
    this.unmatchedRows = readIndices(result.unmatchedRows, result.unmatchedRowCount);
    this.unmatchedCols = readIndices(result.unmatchedCols, result.unmatchedColCount);
    this.penaltyExponent = result.penaltyExponent;
    this.fixed = result.fixed;
    this.barred = readIndices(result.barred, result.barredCount);
    this.#total = readFractionsLazily(result.total);
    this.#rowDuals = readFractionsLazily(result.rowDuals);
    this.#colDuals = readFractionsLazily(result.colDuals);
  }

  get total(): Fraction {
    return this.#total()[0];
  }

  get rowDuals(): Fraction[] {
    return this.#rowDuals();
  }

  get colDuals(): Fraction[] {
    return this.#colDuals();
  }

  toJSON(): Assignment {
    return {...this, total: this.total, rowDuals: this.rowDuals, colDuals: this.colDuals};
  }
}

class BottleneckSolution extends Solution implements BottleneckAssignment {
  readonly bottleneck: Fraction|null;
  readonly witness: BottleneckAssignment["witness"];

  constructor(result: Structs["bottleneckAssignment"]) {
    super(result.assignment);
    this.bottleneck =
      result.bottleneck.size === 0 ? null : readFractionsLazily(result.bottleneck)()[0];
    this.witness = readWitness(result.witness);
  }
}

function readWitness({rows, rowCount, cols, colCount}: Structs["assignmentWitness"]): Pairs {
  return {rows: readIndices(rows, rowCount), cols: readIndices(cols, colCount)};
}

/** Attaches the witness to the error if the problem is infeasible. */
function runSolver(
  call: Call,
  name: "solveAssignment"|"solveBottleneckAssignment",
  cost: CCosts,
  options: COptions,
  output: number,
): void {
  const address = call.allocateOutput("assignmentWitness");
  try {
    call.run(name, cost, options, output, address);
  } catch (error) {
    if (error instanceof VerikernError && error.code === "infeasible") {
      const witness = read("assignmentWitness", address);
      call.freeOnExit(witness.storage, "assignmentFree");
      error.witness = readWitness(witness);
    }
    throw error;
  }
}

function solve(call: Call, cost: Costs, options: AssignmentOptions, pairsOnly: boolean):
  Structs["assignment"] {
  const output = call.allocateOutput("assignment"), view = copyCosts(call, cost, "cost");
  const settings = toAssignmentOptions(call, options, view);
  settings.pairsOnly = settings.omitDerived = pairsOnly;
  runSolver(call, "solveAssignment", view, settings, output);
  const result = read("assignment", output);
  call.freeOnExit(result.storage, "assignmentFree");
  return result;
}

function readAssignmentList(call: Call, address: number): Assignment[] {
  const {items, size, storage} = read("assignmentList", address);
  call.freeOnExit(storage, "assignmentFree");
  return readStructs("assignment", items, size).map((item) => new Solution(item));
}

/** The pairs of the exact optimum, with SciPy's choice among equals. */
export function linearSumAssignment(cost: Costs, options: AssignmentOptions = {}): Pairs {
  return Call.with(options, (call, rest) => readPairs(solve(call, cost, rest, true)));
}

/** The exact optimum, its total and its duals. */
export function solveAssignment(cost: Costs, options: AssignmentOptions = {}): Assignment {
  return Call.with(options, (call, rest) => new Solution(solve(call, cost, rest, false)));
}

/** The assignment with the least largest cost, and among those the least total. */
export function solveBottleneckAssignment(cost: Costs, options: BottleneckOptions = {}):
  BottleneckAssignment {
  return Call.with(options, (call, rest) => {
    const output = call.allocateOutput("bottleneckAssignment"),
          view = copyCosts(call, cost, "cost");
    runSolver(
      call, "solveBottleneckAssignment", view, toAssignmentOptions(call, rest, view), output
    );
    const result = read("bottleneckAssignment", output);
    call.freeOnExit(result.assignment.storage, "assignmentFree");
    return new BottleneckSolution(result);
  });
}

/** Returns the address of an options struct for each problem. */
function copyBatchOptions(call: Call, shared: COptions, gates: readonly Gates[], views: CCosts[]):
  number {
  if (getLength(gates, "gates") !== views.length)
    throwInvalidArgument(`gates has ${gates.length} elements for ${views.length} problems`);
  if (shared.unmatchedRowCost ?? shared.unmatchedColCost)
    throwInvalidArgument("give either gates or shared unmatched costs, not both");
  const {size, write} = layouts.assignmentOptions;
  const address = call.allocateZeroed(size * views.length);
  views.forEach((view, k) => {
    if (!(gates[k] instanceof Object)) throw new TypeError(`gates[${k}] must be an object`);
    rejectUnknownOptions(gates[k], GATES);
    write(address + k * size, {...shared, ...copyGates(call, gates[k], view, `gates[${k}].`)});
  });
  return address;
}

/** Solves each problem as `solveAssignment` does. An error names the first that failed. */
export function solveAssignments(problems: readonly Costs[], options: BatchOptions = {}):
  Assignment[] {
  return Call.with(options, (call, {gates, ...rest}) => {
    const {size, write} = layouts.costs;
    const count = getLength(problems, "problems");
    const batch = call.allocateZeroed(size * count);
    const views: CCosts[] = [], largest = {rows: 0, cols: 0};
    for (let k = 0; k < count; ++k) {
      const view = views[k] = copyCosts(call, problems[k], `problems[${k}]`);
      write(batch + k * size, view);
      largest.rows = Math.max(largest.rows, view.rows);
      largest.cols = Math.max(largest.cols, view.cols);
    }
    const shared = toAssignmentOptions(call, rest, largest);
    const output = call.allocateOutput("assignmentList");
    if (gates === undefined) {
      call.run("solveAssignments", batch, count, shared, output);
    } else {
      const each = copyBatchOptions(call, shared, gates, views);
      call.run("solveAssignmentsWithOptions", batch, count, each, output);
    }
    return readAssignmentList(call, output);
  });
}

/** The `k` best distinct assignments, best first; all of them if there are fewer. */
export function bestAssignments(cost: Costs, k: number, options: RankingOptions = {}):
  Assignment[] {
  return Call.with(options, (call, {maxTotal, ...rest}) => {
    const output = call.allocateOutput("assignmentList"), view = copyCosts(call, cost, "cost");
    const settings = {
      ...toAssignmentOptions(call, rest, view),
      hasMaxTotal: maxTotal !== undefined,
      maxTotal
    };
    call.run("bestAssignments", view, k, settings, output);
    return readAssignmentList(call, output);
  });
}

/** The distance of the pairs' total from the optimum. `excess` is null if they are infeasible. */
export function checkAssignment(
  cost: Costs,
  rows: Vector,
  cols: Vector,
  options: AssignmentOptions = {},
): {optimal: boolean; excess: Fraction | null} {
  return Call.with(options, (call, rest) => {
    const output = call.allocateOutput("assignmentVerdict");
    const pairs =
      [copyVector(call, rows, "rows", "int64"), copyVector(call, cols, "cols", "int64")] as const;
    const view = copyCosts(call, cost, "cost");
    call.run("checkAssignment", view, ...pairs, toAssignmentOptions(call, rest, view), output);
    const {optimal, feasible, excess, storage} = read("assignmentVerdict", output);
    call.freeOnExit(storage, "assignmentFree");
    return {optimal: optimal !== 0, excess: feasible ? readFractionsLazily(excess)()[0] : null};
  });
}
