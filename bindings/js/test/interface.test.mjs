// What the package itself adds: conversions, errors, callbacks and memory.
import assert from "node:assert/strict";
import test from "node:test";
import * as vk from "verikern";

const assertRejects = (call, code, message = /./) => assert.throws(call, {code, message});
const zeroStrides = (rows, cols) => ({data: [1], rows, cols, rowStride: 0, colStride: 0});
const blobs = Array.from({length: 40}, (_, i) => [(i % 2) * 100 + ((i * 7) % 11), (i * 5) % 13]);

test("the arithmetic is IEEE-754", () => vk.selfTest());

test("oversized views are rejected, not wrapped to 32 bits", () => {
  const huge = zeroStrides(65536, 65536);
  assertRejects(() => vk.linearSumAssignment(huge), "over_budget");
  assertRejects(
    () => vk.randomMultivariateNormal(new Float64Array(65536), huge, 0, 1), "over_budget"
  );
  assertRejects(() => vk.clusterHdbscan(huge), "over_budget");
  assertRejects(() => vk.matrixRank(huge), "over_budget");
  assertRejects(() => vk.inertia(huge), "over_budget");
  assertRejects(() => vk.lcdDistance(zeroStrides(2 ** 30, 4)), "over_budget");
  assertRejects(() => vk.exactRowSums(zeroStrides(2 ** 29, 1)), "over_budget");
  assertRejects(() => vk.randomPermutations(65536, 65536, 1), "over_budget");
  assertRejects(() => vk.gaussianLcdSamples(4, 2 ** 30), "over_budget");
  assertRejects(() => vk.clusterJaccardMatrix([65535], [65535]), "over_budget");
  assertRejects(() => vk.clusterJaccardMatrix([2 ** 32], [0]), "over_budget");
  assertRejects(() => new vk.Generator(1).standardNormal(2 ** 29), "over_budget");
  assertRejects(
    () => vk.linearSumAssignment(zeroStrides(2 ** 32 + 1, 1)), "invalid_argument", /rows/
  );
  assertRejects(() => vk.randomPermutations(2 ** 32 + 3, 1, 1), "invalid_argument");
});

test("a view is read by its strides, and only inside its data", () => {
  const data = Float32Array.of(9, 1, 2, 3, 4, 5, 6);
  const view = {data, rows: 2, cols: 3, rowStride: 1, colStride: -2, offset: 5};
  assert.deepEqual([...vk.exactRowSums(view)], [9, 12]);
  assertRejects(() => vk.exactRowSums({...view, offset: 3}), "invalid_argument", /-1 to 4/);
  assertRejects(() => vk.exactRowSums({data, rows: 2, cols: 4}), "invalid_argument", /has 7/);
});

test("nothing is converted silently", () => {
  assert.throws(() => vk.exactSum([1, "2"]), {name: "TypeError", message: /x\[1\]/});
  assert.throws(() => vk.exactSum([1, null]), TypeError);
  assert.throws(() => vk.linearSumAssignment([1, 2]), TypeError);
  assert.throws(() => new vk.ExactSum().merge(new vk.ShadowSum()), TypeError);
  assertRejects(() => vk.exactSum([2n ** 53n + 1n]), "invalid_argument");
  assertRejects(() => vk.adjustedRandScore([0.5], [1]), "invalid_argument", /a\[0\]/);
  assertRejects(() => vk.linearSumAssignment([[1, 2], [3]]), "invalid_argument", /cost\[1\]/);
  assertRejects(
    () => vk.linearSumAssignment([[1]], {maximise: true}), "invalid_argument", /maximise/
  );
  assertRejects(() => vk.lcdDistance([[1]], {bmax: 3}), "invalid_argument", /bmax/);
  assertRejects(() => vk.lcdDistance([[1]], {targetWeights: [1]}), "invalid_argument", /target/);
  assertRejects(() => vk.clusterHdbscan(blobs, {ties: "first"}), "invalid_argument", /ties/);
  assertRejects(() => new vk.Generator(2 ** 53), "invalid_argument");
});

test("typed labels keep their signs", () => {
  const [a, b] = [Int32Array.of(0, 0, 1, 1, -1), BigInt64Array.of(5n, 5n, 2n, 2n, 2n)];
  assert.equal(vk.adjustedRandScore(a, b, {ignoreUnassigned: true}), 1);
});

test("inputs of every size survive the growth of memory", () => {
  for (let size = 8000; size < 8300; ++size) assert.equal(vk.exactSum(Array(size).fill(1)), size);
  const [small, large] = [[3], new Float64Array(2 ** 23).fill(1)];
  const problems = [[small], {data: large, rows: 1, cols: large.length}, [small]];
  assert.deepEqual(vk.solveAssignments(problems).map(({total}) => `${total}`), ["3", "1", "3"]);
  assert.throws(() => vk.exactSum({length: -1}), TypeError);
});

test("an assignment's exact numbers are in its JSON", () => {
  assert.equal(JSON.parse(JSON.stringify(vk.solveAssignment([[0.5]]))).total, "1/2");
});

test("verify checks the certificate, and keeps the answer", () => {
  const cost = [[4, 1], [2, 5]], options = {verify: true};
  assert.deepEqual([...vk.linearSumAssignment(cost, options).cols], [1, 0]);
  assert.deepEqual(vk.bestAssignments(cost, 2, options).map(({total}) => `${total}`), ["3", "9"]);
});

test("bigint costs are exact", () => {
  const big = 2n ** 62n;
  const {cols, total} = vk.solveAssignment([[big + 1n, big], [big, big]]);
  assert.deepEqual([[...cols], `${total}`, Number(total)], [[1, 0], `${2n * big}`, 2 ** 63]);
  assert.equal(`${vk.solveAssignment([[-0.75]]).total}`, "-3/4");
});

test("an infeasible problem comes with its witness", () => {
  const witness = {rows: Int32Array.of(0, 1), cols: Int32Array.of(0)};
  assert.throws(() => vk.solveAssignment([[1, Infinity], [2, Infinity]]), {witness});
  assert.equal(vk.checkAssignment([[1, Infinity]], [0], [1]).excess, null);
});

test("accumulators and generators keep their state", () => {
  const exact = new vk.ExactSum().push(1e100).merge(new vk.ExactSum().push([1, -1e100]));
  assert.deepEqual([exact.sum, exact.count], [1, 3]);
  const shadow = new vk.ShadowSum().push(1).push(-2).merge(new vk.ShadowSum().push(4));
  assert.deepEqual([shadow.sum, shadow.absSum, shadow.count], [3, 7, 3]);
  assert.ok(shadow.roundingFloor() > 0 && vk.summationFloor(7, shadow.depth) < 1e-14);
  const generator = new vk.Generator(5);
  const rows = [...generator.permutation(9), ...generator.permutation(9)];
  assert.deepEqual(rows, [...vk.randomPermutations(9, 2, 5).data]);
});

test("callbacks can call the library, and their errors reach the caller", () => {
  const clusterer = (x) => vk.clusterHdbscan(x).labels;
  const result = vk.clusterStability(blobs, {seed: 1, nNull: 4, nSubsamples: 5, clusterer});
  assert.deepEqual(result.labels, vk.clusterHdbscan(blobs).labels);
  assert.equal(result.pValue, vk.stabilityPValue(result.statistic, result.nullStatistics));
  const stop = () => {
    throw new RangeError("stop");
  };
  assert.throws(() => vk.clusterStability(blobs, {seed: 1, progress: stop}), RangeError);
  assert.throws(() => vk.clusterStability(blobs, {seed: 1, clusterer: stop}), RangeError);
  assertRejects(() => vk.clusterStability(blobs, {seed: 1, maxWork: 10}), "over_budget");
});

test("samples are optimised, and reduced", () => {
  const {points, distance} = vk.gaussianLcdSamples(2, 9, {seed: 3});
  assert.ok(Math.abs(vk.lcdDistance(points) - distance) < 1e-14);
  const reduced = vk.reduceSamples(points, 4).points;
  const start = {...points, rows: 4};
  assert.ok(vk.lcdDistance(reduced, {target: points}) < vk.lcdDistance(start, {target: points}));
});

test("calls leave no memory behind, whether they succeed or fail", () => {
  // Each round copies in and returns 32 MB, so a leak would exhaust the 2 GiB.
  const terms = new Float64Array(2 ** 22);
  for (let round = 0; round < 80; ++round) {
    assert.equal(new vk.Generator(1).randomRaw(2 ** 22).length, 2 ** 22);
    assertRejects(() => vk.exactDot(terms, [1]), "invalid_argument");
  }
});

test("thousands of errors leave the stack as it was", () => {
  for (let round = 0; round < 30000; ++round)
    assertRejects(() => vk.exactDot([1], []), "invalid_argument");
  assert.equal(vk.exactDot([2], [3]), 6);
});

test("a factor replaces the covariance", () => {
  const factor = [[2], [-1]], z = new vk.Generator(3).standardNormal(1)[0];
  const draws = vk.randomMultivariateNormal([1, 0], null, 1, 3, {factor});
  assert.deepEqual([...draws.data], [2 * z + 1, -z]);
  const {data} = vk.gaussianLcdSamples(2, 4, {factor}).points;
  assert.equal(data[0], -2 * data[1]);
  assert.throws(() => vk.randomMultivariateNormal([0], [[1]], 1, 3, {factor}), /cannot be given/);
});

test("rounded data are dithered unless that is turned off", () => {
  const data = new vk.Generator(1).standardNormal(400).map(Math.round);
  const count = (dither) =>
    vk.clusterStability({data, rows: 200, cols: 2}, {seed: 0, nNull: 0, dither}).appearance.length;
  assert.ok(count(true) < count(false));
});
