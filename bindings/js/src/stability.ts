import {Call} from "./call.js";
import {copyElements, copyMatrix, copyVector, getLength, toEnumValue} from "./inputs.js";
import {exported, memory} from "./instance.js";
import {read, readIndices, readReals} from "./memory.js";
import {Generator, type Seed} from "./random.js";
import {toBoolean} from "./scalars.js";
import {type Control, type Matrix, type MatrixLike, throwInvalidArgument, type Vector} from "./types.js";

/** verikern/c/stability.h gives each option's meaning and default. */
export interface StabilityOptions extends Control {
  seed: Seed;
  /** Rows with equal values are drawn together. */
  groups?: Vector;
  minClusterSize?: number;
  minSamples?: number;
  nSubsamples?: number;
  subsampleFraction?: number;
  matching?: "assignment"|"best";
  appearanceThreshold?: number;
  minSharedRows?: number;
  nNull?: number;
  firstNull?: number;
  ridge?: number;
  nComponents?: number;
  nTestSubsamples?: number;
  /** Add noise of one step to columns that are coarsely rounded. Default true. */
  dither?: boolean;
  fullNull?: boolean;
  /** Used instead of HDBSCAN. Returns a label for each row, negative for noise. */
  clusterer?: (x: Matrix) => Vector;
}

export interface ClusterStability {
  labels: Int32Array;
  /** For each cluster, the fraction of subsamples in which it reappears. */
  appearance: Float64Array;
  statistic: number;
  /** Against one Gaussian. A small value rejects that, and does not prove clusters. */
  pValue: number;
  minClusterSize: number;
  minSamples: number;
  subsamples: Matrix<Int32Array>;
  jaccard: Matrix;
  agreements: Float64Array;
  nullStatistics: Float64Array;
  /** The first two principal components. */
  projection: Matrix;
}

function runClusterer(clusterer: (x: Matrix) => Vector, view: number, output: number): void {
  const {data, rows, cols, rowStride, colStride} = read("matrix", view);
  const reals = new Float64Array(memory.buffer);
  const copy = Float64Array.from(
    {length: rows * cols},
    (_, k) => reals[data / 8 + Math.floor(k / cols) * rowStride + (k % cols) * colStride],
  );
  const labels = clusterer({data: copy, rows, cols});
  if (getLength(labels, "the clusterer's result") !== rows) {
    throwInvalidArgument(`the clusterer returned ${labels.length} labels for ${rows} rows`);
  }
  copyElements("int64", output, labels, "labels");
}

/** How often each cluster reappears in subsamples, and whether one Gaussian would be as stable. */
export function clusterStability(x: MatrixLike, options: StabilityOptions): ClusterStability {
  return Call.with(
    options, (call, {seed, groups = [], clusterer, dither = true, fullNull = false, ...rest}) => {
      const settings = {
        ...rest,
        noDither: !toBoolean(dither, "dither"),
        fullNull: toBoolean(fullNull, "fullNull"),
        matching: toEnumValue(rest.matching, ["assignment", "best"], "matching"),
        clusterer: clusterer && exported.clusterer_address(),
        clustererUser: clusterer &&
          call.registerCallback((view, labels) => runClusterer(clusterer, view, labels)),
      };
      const [points, groupView] =
        [copyMatrix(call, x, "x"), copyVector(call, groups, "groups", "int64")];
      const output = call.allocateOutput("stability");
      Generator.advance(
        seed,
        call,
        (state) => call.run("clusterStability", points, groupView, state, settings, output),
      );
      const result = call.readOwnedStruct("stability", output);
      const {nRows, nClusters, nSubsamples: rows, subsampleSize: cols} = result;
      return {
        labels: readIndices(result.labels, nRows),
        appearance: readReals(result.appearance, nClusters),
        statistic: result.statistic,
        pValue: result.pValue,
        minClusterSize: result.minClusterSize,
        minSamples: result.minSamples,
        subsamples: {data: readIndices(result.subsamples, rows * cols), rows, cols},
        jaccard: {data: readReals(result.jaccard, rows * nClusters), rows, cols: nClusters},
        agreements: readReals(result.agreements, rows),
        nullStatistics: readReals(result.nullStatistics, result.nNull),
        projection: {data: readReals(result.projection, 2 * nRows), rows: nRows, cols: 2},
      };
    }
  );
}

/** The p-value from null statistics that were computed separately, with `firstNull`, and joined. */
export function stabilityPValue(statistic: number, nullStatistics: Vector): number {
  return Call.with({}, (call) => {
    const output = call.allocateOutput();
    call.run(
      "stabilityPValue", statistic, copyVector(call, nullStatistics, "nullStatistics"), output
    );
    return read("float64", output);
  });
}
