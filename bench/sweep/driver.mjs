// Usage: node driver.mjs FUNCTION [ROWS COLUMNS FILE]...
// The JavaScript twin of driver.cpp.
import {readFileSync} from "node:fs";
import process from "node:process";

import * as vk from "../../build/wasm/package/index.js";

function readArgument(rows, cols, path) {
  const {buffer} = new Uint8Array(readFileSync(path));
  const data = path.endsWith("i") ? Int32Array.from(new BigInt64Array(buffer), Number) :
                                    new Float64Array(buffer);
  return cols > 1 ? {data, rows, cols} : rows > 1 ? data : data[0];
}

const stream = new vk.Generator(1);

// The untimed first call sets these. A process has one input.
let fit, predictor;
const getFit = (x) => fit ??= vk.clusterHdbscan(x);
const getPredictor = (x) => predictor ??= new vk.HdbscanPredictor(x, getFit(x));

function fitWithCenters(x) {
  const clustering = vk.clusterHdbscan(x);
  return [vk.clusterCentroids(x, clustering), vk.clusterMedoids(x, clustering)];
}

// The keys that are not the name of a function with the same arguments.
const calls = {
  solveVerifiedAssignment: (cost) => vk.solveAssignment(cost, {verify: true}),
  solveMaxCardinalityAssignment: (cost) => vk.solveAssignment(cost, {maxCardinality: true}),
  solveGatedAssignment: (cost, unmatchedCost) =>
    vk.solveAssignment(cost, {unmatchedCost, nanPolicy: "forbid"}),
  solveCapacitatedAssignment: (cost, colCapacities) => vk.solveAssignment(cost, {colCapacities}),
  bestGatedAssignments: (cost, unmatchedCost, k) => vk.bestAssignments(cost, k, {unmatchedCost}),
  solveAssignments: ({data, rows, cols}) => vk.solveAssignments(
    Array.from({length: rows / cols}, (_, k) => ({data, rows: cols, cols, offset: k * cols * cols}))
  ),
  exactColumnSums: ({data, rows, cols}) =>
    vk.exactRowSums({data, rows: cols, cols: rows, rowStride: 1, colStride: cols}),
  ExactSum: (x) => new vk.ExactSum().push(x),
  ShadowSum: (x) => new vk.ShadowSum().push(x),
  matrixRankWithScales: (x, columnScales) => vk.matrixRank(x, {columnScales}),
  inertiaWithTolerance: (a, tol) => vk.inertia(a, {tol}),
  newtonStep: (h, g) => vk.newtonDecrement(h, g, {returnStep: true}),
  gramRank: (g, nRows) => vk.gramRank(g, {nRows}),
  randomRaw: (count) => stream.randomRaw(count),
  standardNormal: (count) => stream.standardNormal(count),
  permutation: (n) => stream.permutation(n),
  spawn: (count) => stream.spawn(count),
  randomPermutations: (n, count) => vk.randomPermutations(n, count, 1),
  randomMultivariateNormal: (mean, cov, n) => vk.randomMultivariateNormal(mean, cov, n, 1),
  randomMultivariateNormalFromFactor: (mean, factor, n) =>
    vk.randomMultivariateNormal(mean, null, n, 1, {factor}),
  hdbscan: vk.clusterHdbscan,
  hdbscanCosine: (x) => vk.clusterHdbscan(x, {metric: "cosine"}),
  hdbscanManhattan: (x) => vk.clusterHdbscan(x, {metric: "manhattan"}),
  hdbscanSpanningTree: (x) => vk.clusterHdbscan(x, {withSpanningTree: true}),
  hdbscanCenters: fitWithCenters,
  hdbscanPredict: (x, queries) => getPredictor(x).predict(queries),
  hdbscanPredictMemberships: (x, queries) =>
    getPredictor(x).predict(queries, {withMemberships: true}),
  hdbscanCut: (x, cutDistance) => vk.hdbscanCut(getFit(x), cutDistance),
  plotCondensedTree: (x) => vk.plotCondensedTree(getFit(x)),
  clusterStability: (x) => vk.clusterStability(x, {seed: 0, nNull: 3}),
  gaussianLcdSamplesFromFactor: (factor, count) =>
    vk.gaussianLcdSamples(factor.rows, count, {factor}),
  lcdDistanceBetween: (points, target) => vk.lcdDistance(points, {target}),
};

const [key, ...words] = process.argv.slice(2);
const name = key.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const call = calls[name] ?? vk[name];
const given = [];
for (let i = 0; i < words.length; i += 3) {
  given.push(readArgument(Number(words[i]), Number(words[i + 1]), words[i + 2]));
}

function seconds() {
  const {user, system} = process.cpuUsage();
  return (user + system) / 1e6;
}

call(...given);  // The first call compiles, and does the untimed preparation.
let least = Infinity;
for (let spent = 0, repeats = 1; spent < 0.15;) {
  const start = seconds();
  for (let i = 0; i < repeats; ++i) call(...given);
  const elapsed = seconds() - start;
  spent += elapsed;
  if (elapsed < 0.002) {
    repeats *= 2;
  } else {
    least = Math.min(least, elapsed / repeats);
  }
}
process.stdout.write(`${least}\n`);
