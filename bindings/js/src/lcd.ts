import type {Structs} from "./abi.js";
import {Call} from "./call.js";
import {copyMatrix, copyOptionalVector, copySymmetricMatrix, copyVector} from "./inputs.js";
import {read, readReals} from "./memory.js";
import {Generator, type Seed} from "./random.js";
import {toBoolean} from "./scalars.js";
import {type Control, type Matrix, type MatrixLike, throwInvalidArgument, type TriangleOption, type Vector} from "./types.js";

export interface LcdOptions extends Control {
  /** The largest kernel width. Default 70 times the target's largest standard deviation. */
  bMax?: number;
}

export interface LcdDistanceOptions extends LcdOptions {
  weights?: Vector;
  /** Default: the standard Gaussian. */
  target?: MatrixLike;
  targetWeights?: Vector;
}

export interface LcdSearchOptions extends LcdOptions {
  /** Default 0. */
  seed?: Seed;
  /** The number of optimisations, of which the best is kept. Default 1. */
  restarts?: number;
  maxIter?: number;
  /** An optimisation converges once no entry of the gradient exceeds this. */
  tolerance?: number;
  /**
   * The starting point of the first optimisation: all the points, or the free ones of a mirrored
   * set.
   */
  start?: MatrixLike;
}

export interface GaussianLcdOptions extends LcdSearchOptions, TriangleOption {
  /** Whiten the optimum to match the mean and covariance. Default true. */
  forceCovMatch?: boolean;
  /** Keep the points in mirrored pairs. Default true. */
  symmetric?: boolean;
  mean?: Vector;
  cov?: MatrixLike;
  /** In place of `cov`: any L with `dim` rows. Each point is mean + L z. */
  factor?: MatrixLike;
}

export interface Samples {
  points: Matrix;
  weights: Float64Array;
  gradientNorm: number;
  iterations: number;
}

export interface LcdSamples extends Samples {
  distance: number;
  distanceBeforeWhitening: number;
}

export interface ReducedSamples extends Samples {
  bMax: number;
}

/** The LCD distance from a weighted set, one point in each row, to the target. */
export function lcdDistance(points: MatrixLike, options: LcdDistanceOptions = {}): number {
  const {weights, target, targetWeights, bMax = 0} = options;
  return Call.withOnly(options, ["weights", "target", "targetWeights", "bMax"], (call) => {
    const set =
      [copyMatrix(call, points, "points"), copyOptionalVector(call, weights, "weights")] as const;
    const distance = call.allocateOutput();
    if (target === undefined) {
      if (targetWeights !== undefined) throwInvalidArgument("targetWeights needs a target");
      call.run("lcdDistance", ...set, bMax, distance);
    } else {
      const other = copyOptionalVector(call, targetWeights, "targetWeights");
      call.run(
        "lcdDistanceBetween", ...set, copyMatrix(call, target, "target"), other, bMax, distance
      );
    }
    return read("float64", distance);
  });
}

/** The distance of the mirrored set of `numPoints`, and its gradient in the free points. */
export function lcdObjective(
  freePoints: MatrixLike,
  numPoints: number,
  options: LcdOptions = {},
): {distance: number; gradient: Matrix} {
  const {bMax = 0} = options;
  return Call.withOnly(options, ["bMax"], (call) => {
    const [free, distance, gradient] =
      [copyMatrix(call, freePoints, "freePoints"), call.allocateOutput(), call.allocateOutput()];
    call.run("lcdObjective", free, numPoints, bMax, distance, gradient);
    const {rows, cols} = free;
    const data = readReals(call.freeOutputOnExit(gradient), rows * cols);
    return {distance: read("float64", distance), gradient: {data, rows, cols}};
  });
}

// The addresses of a result's arrays.
type ArrayAddresses = Record<"points"|"weights", number>;
type Loaded<Result> = Omit<Result, keyof ArrayAddresses>&Pick<Samples, keyof ArrayAddresses>;

function readSamples<Result extends ArrayAddresses>(result: Result, rows: number, cols: number):
  Loaded<Result> {
  const points = {data: readReals(result.points, rows * cols), rows, cols};
  return {...result, points, weights: readReals(result.weights, rows)};
}

// The library takes an empty array as an absent one.
function requireNonEmpty<View extends Structs["vector" | "matrix"]>(view: View, name: string):
  View {
  const anyView: Structs["vector" | "matrix"] = view;
  const size = "size" in anyView ? anyView.size : anyView.rows * anyView.cols;
  return size > 0 ? view : throwInvalidArgument(`${name} is empty`);
}

function copyStart(call: Call, start: MatrixLike|undefined): Structs["matrix"]|undefined {
  return start === undefined ? undefined :
                               requireNonEmpty(copyMatrix(call, start, "start"), "start");
}

/** Equally weighted points that approximate a Gaussian in `dim` dimensions. */
export function gaussianLcdSamples(
  dim: number,
  numPoints: number,
  options: GaussianLcdOptions = {},
): LcdSamples {
  return Call.with(options, (call, sampleOptions) => {
    const {
      forceCovMatch = true,
      symmetric = true,
      mean,
      cov,
      factor,
      triangle,
      seed = 0,
      start,
      ...rest
    } = sampleOptions;
    const search = {...rest, start: copyStart(call, start)};
    const settings = {
      noCovMatch: !toBoolean(forceCovMatch, "forceCovMatch"),
      asymmetric: !toBoolean(symmetric, "symmetric"),
      mean: mean === undefined ? undefined :
                                 requireNonEmpty(copyVector(call, mean, "mean"), "mean"),
      cov: cov === undefined ?
        undefined :
        requireNonEmpty(copySymmetricMatrix(call, cov, "cov", triangle), "cov"),
      factor: factor === undefined ? undefined :
                                     requireNonEmpty(copyMatrix(call, factor, "factor"), "factor"),
    };
    const output = call.allocateOutput("lcdSamples");
    Generator.advance(
      seed,
      call,
      (generator) => call.run(
        "gaussianLcdSamples", dim, numPoints, {...settings, search: {...search, generator}}, output
      ),
    );
    return readSamples(call.readOwnedStruct("lcdSamples", output), Number(numPoints), Number(dim));
  });
}

/** `count` equally weighted points that approximate a weighted set. */
export function reduceSamples(
  points: MatrixLike,
  count: number,
  options: LcdSearchOptions&{weights?: Vector} = {},
): ReducedSamples {
  return Call.with(options, (call, {weights, seed = 0, start, ...rest}) => {
    const set =
      [copyMatrix(call, points, "points"), copyOptionalVector(call, weights, "weights")] as const;
    const search = {...rest, start: copyStart(call, start)};
    const output = call.allocateOutput("reducedSamples");
    Generator.advance(
      seed,
      call,
      (generator) => call.run("reduceSamples", ...set, count, {...search, generator}, output),
    );
    return readSamples(call.readOwnedStruct("reducedSamples", output), Number(count), set[0].cols);
  });
}
