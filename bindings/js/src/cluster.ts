import {Call} from "./call.js";
import {copyVector} from "./inputs.js";
import {read, readReals} from "./memory.js";
import {type Control, type Matrix, type Vector} from "./types.js";

/** Each cluster of `a` against each of `b`; NaN if both are empty. Negative labels are noise. */
export function clusterJaccardMatrix(
  a: Vector,
  b: Vector,
  options: {nClustersA?: number; nClustersB?: number}&Control = {},
): Matrix {
  return Call.with(options, (call, rest) => {
    const output = call.allocateOutput("jaccardMatrix");
    call.run(
      "clusterJaccardMatrix", copyVector(call, a, "a", "int64"), copyVector(call, b, "b", "int64"),
      rest, output
    );
    const {values, rows, cols} = read("jaccardMatrix", output);
    return {data: readReals(call.freeOnExit(values), rows * cols), rows, cols};
  });
}

/** The adjusted Rand index, rounded once. `ignoreUnassigned` excludes rows with negative labels. */
export function adjustedRandScore(
  a: Vector,
  b: Vector,
  options: {ignoreUnassigned?: boolean}&Control = {},
): number {
  return Call.with(options, (call, rest) => {
    const score = call.allocateOutput();
    call.run(
      "adjustedRandScore", copyVector(call, a, "a", "int64"), copyVector(call, b, "b", "int64"),
      rest, score
    );
    return read("float64", score);
  });
}

export * from "./hdbscan.js";
