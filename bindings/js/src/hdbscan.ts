/// <reference lib="es2021.weakref" />
import {layouts, type Structs} from "./abi.js";
import {Call} from "./call.js";
import {copyMatrix, copySymmetricMatrix, copyVector, toEnumValue} from "./inputs.js";
import {read, readIndices, readReals, readStructs} from "./memory.js";
import {readText} from "./scalars.js";
import {type Control, type Matrix, type MatrixLike, throwInvalidArgument, type TriangleOption, type Vector} from "./types.js";

const METRICS =
  ["euclidean", "precomputed", "cosine", "manhattan", "chebyshev", "minkowski", "edgeList"] as
  const;

/** scikit-learn's parameters and defaults. `triangle` is for precomputed distances. */
export interface HdbscanOptions extends Control, TriangleOption {
  minClusterSize?: number;
  minSamples?: number;
  clusterSelectionEpsilon?: number;
  maxClusterSize?: number;
  /** With "edgeList", each row of the input is [row, row, distance], among `nRows` rows. */
  metric?: typeof METRICS[number];
  /** The exponent of "minkowski". */
  p?: number;
  alpha?: number;
  nRows?: number;
  maxDistance?: number;
  clusterSelectionMethod?: "eom"|"leaf";
  allowSingleCluster?: boolean;
  /**
   * "together" (the default) does not depend on the order of the rows; "prim" is scikit-learn's.
   */
  ties?: "together"|"prim";
  withSpanningTree?: boolean;
}

export interface Clustering {
  /** -1 is noise, -2 a row with an infinity, and -3 a row with NaN. */
  labels: Int32Array;
  probabilities: Float64Array;
  outlierScores: Float64Array;
  clusterPersistence: Float64Array;
  condensedTree: {parent: number; child: number; lambdaVal: number; childSize: number}[];
  /** What `hdbscanCut` and `HdbscanPredictor` need. */
  hierarchy: Matrix;
  hierarchyExponent: number;
  /** With `withSpanningTree`: rows [row, greater row, weight], and the approximate DBCV index. */
  spanningTree?: Matrix;
  relativeValidity?: number;
}

export interface Prediction {
  labels: Int32Array;
  probabilities: Float64Array;
  /** With `withMemberships`: each new row's membership of each cluster. */
  memberships?: Matrix;
}

type StoredFit = Pick<Clustering, "hierarchy"|"hierarchyExponent">;
type WeightedLabels = {
  labels: Vector; probabilities: Vector; clusterPersistence: ArrayLike<number>
};

function toSettings({triangle, ...options}: Omit<HdbscanOptions, keyof Control>) {
  if (triangle !== undefined && options.metric !== "precomputed") {
    throwInvalidArgument(`triangle applies only with metric "precomputed"`);
  }
  return {
    ...options,
    metric: toEnumValue(options.metric, [...METRICS], "metric"),
    clusterSelectionMethod:
      toEnumValue(options.clusterSelectionMethod, ["eom", "leaf"], "clusterSelectionMethod"),
    ties: toEnumValue(options.ties, ["together", "prim"], "ties"),
  };
}

function copyInput(call: Call, x: MatrixLike, {metric, triangle}: HdbscanOptions):
  Structs["matrix"] {
  return metric === "precomputed" ? copySymmetricMatrix(call, x, "x", triangle) :
                                    copyMatrix(call, x, "x");
}

function readMatrix(address: number, rows: number, cols: number): Matrix {
  return {data: readReals(address, rows * cols), rows, cols};
}

export function clusterHdbscan(x: MatrixLike, options: HdbscanOptions = {}): Clustering {
  return Call.with(options, (call, rest) => {
    const settings = toSettings(rest);
    const output = call.allocateOutput("clustering");
    call.run("hdbscan", copyInput(call, x, rest), settings, output);
    const result = call.readOwnedStruct("clustering", output);
    const clustering: Clustering = {
      labels: readIndices(result.labels, result.nRows),
      probabilities: readReals(result.probabilities, result.nRows),
      outlierScores: readReals(result.outlierScores, result.nRows),
      clusterPersistence: readReals(result.clusterPersistence, result.nClusters),
      condensedTree: readStructs("condensedEdge", result.condensedTree, result.nEdges),
      hierarchy: readMatrix(result.hierarchy, result.nRows, 3),
      hierarchyExponent: result.hierarchyExponent,
    };
    if (rest.withSpanningTree) {
      clustering.spanningTree = readMatrix(result.spanningTree, result.nSpanningEdges, 3);
      clustering.relativeValidity = result.relativeValidity;
    }
    return clustering;
  });
}

/** The labels of DBSCAN without border points: the tree of a fit, cut at `cutDistance`. */
export function hdbscanCut(
  fit: StoredFit, cutDistance: number, options: {minClusterSize?: number}&Control = {}
): Int32Array {
  return Call.withOnly(options, ["minClusterSize"], (call) => {
    const hierarchy = copyMatrix(call, fit.hierarchy, "hierarchy");
    const output = call.allocateOutput();
    call.run(
      "hdbscanCut", hierarchy, fit.hierarchyExponent, cutDistance, options.minClusterSize ?? 5,
      output
    );
    return readIndices(call.freeOutputOnExit(output), hierarchy.rows);
  });
}

function freePredictor(handle: Structs["predictor"]): void {
  Call.with({}, (call) => call.run("predictorFree", handle));
}

const unreachablePredictors = new FinalizationRegistry(freePredictor);

/** A fit, indexed for prediction. Its memory is released by `free`, or by garbage collection. */
export class HdbscanPredictor {
  #handle: Structs["predictor"];
  #activeCallCount = 0;

  /** `x` and `options` are those of the fit. Precomputed distances are not read. */
  constructor(x: MatrixLike, fit: StoredFit, options: HdbscanOptions = {}) {
    this.#handle = Call.with(options, (call, rest) => {
      const hasPoints = rest.metric !== "precomputed" && rest.metric !== "edgeList";
      const output = call.allocateOutput("predictor");
      call.run(
        "predictorCreate", copyMatrix(call, hasPoints ? x : [], "x"),
        copyMatrix(call, fit.hierarchy, "hierarchy"), fit.hierarchyExponent, toSettings(rest),
        output
      );
      return read("predictor", output);
    });
    unreachablePredictors.register(this, this.#handle, this);
  }

  /** For precomputed metrics, a row has the distances from one new point to all fitted rows. */
  predict(x: MatrixLike, options: {withMemberships?: boolean}&Control = {}): Prediction {
    return Call.withOnly(options, ["withMemberships"], (call) => {
      const matrix = copyMatrix(call, x, "x");
      const output = call.allocateOutput("prediction");
      ++this.#activeCallCount;
      try {
        call.run("hdbscanPredict", this.#handle, matrix, options.withMemberships ? 1 : 0, output);
      } finally {
        --this.#activeCallCount;
      }
      const {labels, probabilities, memberships, nRows, nClusters} =
        call.readOwnedStruct("prediction", output);
      const prediction: Prediction = {
        labels: readIndices(labels, nRows),
        probabilities: readReals(probabilities, nRows)
      };
      if (options.withMemberships)
        prediction.memberships = readMatrix(memberships, nRows, nClusters);
      return prediction;
    });
  }

  free(): void {
    if (this.#activeCallCount !== 0)
      throwInvalidArgument("a predictor cannot be freed during predict");
    unreachablePredictors.unregister(this);
    freePredictor(this.#handle);
    this.#handle = {state: 0, nClusters: 0};
  }
}

/** Each cluster's mean, weighted by the probabilities. */
export function clusterCentroids(x: MatrixLike, fit: WeightedLabels, options: Control = {}):
  Matrix {
  return Call.withOnly(options, [], (call) => {
    const matrix = copyMatrix(call, x, "x"), count = fit.clusterPersistence.length;
    const output = call.allocateOutput();
    call.run(
      "clusterCentroids", matrix, copyVector(call, fit.labels, "labels", "int64"),
      copyVector(call, fit.probabilities, "probabilities"), count, output
    );
    return readMatrix(call.freeOutputOnExit(output), count, matrix.cols);
  });
}

/** Each cluster's row of least weighted distance to the others. `options` are those of the fit. */
export function clusterMedoids(x: MatrixLike, fit: WeightedLabels, options: HdbscanOptions = {}):
  Int32Array {
  return Call.with(options, (call, rest) => {
    const count = fit.clusterPersistence.length;
    const output = call.allocateOutput();
    call.run(
      "clusterMedoids", copyInput(call, x, rest), copyVector(call, fit.labels, "labels", "int64"),
      copyVector(call, fit.probabilities, "probabilities"), count, toSettings(rest), output
    );
    return readIndices(call.freeOutputOnExit(output), count);
  });
}

/** Returns an SVG document. `title` is text, never markup. */
export function plotCondensedTree(
  fit: Pick<Clustering, "condensedTree"|"labels">, options: {title?: string}&Control = {}
): string {
  return Call.withOnly(options, ["title"], (call) => {
    const layout = layouts.condensedEdge, edges = [...fit.condensedTree];
    const address = call.allocateZeroed(edges.length * layout.size);
    edges.forEach((edge, k) => layout.write(address + k * layout.size, edge));
    const title = new TextEncoder().encode(`${(options.title ?? "").replace(/\0/g, "\ufffd")}\0`);
    const output = call.allocateOutput();
    call.run(
      "plotCondensedTree", address, edges.length, copyVector(call, fit.labels, "labels", "int64"),
      call.copyBytes(title), output
    );
    return readText(call.freeOutputOnExit(output));
  });
}
