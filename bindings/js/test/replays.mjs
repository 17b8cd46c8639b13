// For each claim that has fixtures: how its fields become a call, and what must come out.
import assert from "node:assert/strict";
import * as vk from "verikern";

/** Bit for bit, unless the case freezes no such answer. */
function assertIdentical(actual, expected) {
  if (expected === undefined) return;
  const toPlain = (value) => (typeof value === "object" ? Array.from(value.data ?? value) : value);
  assert.deepEqual(toPlain(actual), toPlain(expected));
}

function assertClose(actual, expected, tolerance) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not ${expected}`);
}

// The fixtures are for the C interface, which reads only the lower triangle.
const LOWER = {
  triangle: "lower"
};

const toUnsigned = (word) => BigInt.asUintN(64, BigInt(word));

function toSparse({data, cols}) {
  const stored = [...data.keys()].filter((k) => Number.isFinite(data[k]));
  const before = (_, i) => stored.filter((k) => k < i * cols).length;
  const rowStarts = Array.from({length: data.length / cols + 1}, before);
  return {data: stored.map((k) => data[k]), columns: stored.map((k) => k % cols), rowStarts, cols};
}

function toAssignmentOptions(c) {
  const unmatchedCost = c.unmatched_row_cost && [c.unmatched_row_cost, c.unmatched_col_cost];
  return {maximize: c.maximize, maxCardinality: c.max_cardinality, unmatchedCost};
}

function replayAssignment(c) {
  const solve = () =>
    vk.linearSumAssignment(c.sparse ? toSparse(c.cost) : c.cost, toAssignmentOptions(c));
  if (c.expected_status) return assert.throws(solve, {code: c.expected_status});
  assertIdentical(solve().rows, c.expected_rows);
  assertIdentical(solve().cols, c.expected_cols);
}

function replayHdbscan(c) {
  const actual = vk.clusterHdbscan(c.x, {
    minClusterSize: c.min_cluster_size,
    minSamples: c.min_samples,
    maxClusterSize: c.max_cluster_size,
    allowSingleCluster: c.allow_single_cluster,
    clusterSelectionEpsilon: c.cluster_selection_epsilon,
    clusterSelectionMethod: ["eom", "leaf"][c.cluster_selection_method],
    metric: ["euclidean", "precomputed"][c.metric],
    ties: ["together", "prim"][c.ties],
    triangle: c.metric === 1 ? "lower" : undefined,
  });
  assertIdentical(actual.labels, c.expected_labels);
  assertIdentical(actual.probabilities, c.expected_probabilities);
  assertIdentical(actual.outlierScores, c.expected_outlier_scores);
}

function replayStream(c) {
  let generator =
    new vk.Generator(c.seed.reduceRight((high, word) => (high << 32n) | BigInt(word), 0n));
  const [integers, normals] = [[], []];
  for (let k = 0; k < c.calls.rows; ++k) {
    const [kind, size, count] = c.calls.data.slice(3 * k);
    if (kind === 0) integers.push(...generator.randomRaw(size));
    if (kind === 1) normals.push(...generator.standardNormal(size));
    if (kind === 2) integers.push(...vk.randomPermutations(size, count, generator).data);
    if (kind === 3) {
      const children = generator.spawn(size);
      integers.push(...children.map((child) => child.randomRaw(1)[0]));
      if (count === 1) generator = children[size - 1];
    }
  }
  assertIdentical(integers.map(toUnsigned), c.expected_integers.map(toUnsigned));
  assertIdentical(normals, c.expected_normals);
}

function replayMultivariate(c) {
  const draw = () => vk.randomMultivariateNormal(c.mean, c.cov, c.n, toUnsigned(c.seed), LOWER);
  const d = c.mean.length;
  if (vk.inertia(c.cov, LOWER).positive < d)
    return assert.throws(draw, {code: "not_positive_definite"});
  draw().data.forEach((actual, k) => {
    const scale = Math.abs(c.mean[k % d]) + Math.sqrt(c.cov.data[(k % d) * (d + 1)]);
    assert.ok(Number.isFinite(actual));
    if (c.expected_draws) assertClose(actual, c.expected_draws.data[k], 1e-12 * scale);
  });
}

function assertRankRange(c, actual) {
  assertIdentical(actual.rankFloor, c.expected_floor);
  assertIdentical(actual.rankCeil, c.expected_ceil);
}

function replayDecrement(c) {
  const enclose = () => vk.newtonDecrement(c.h, c.g, {...LOWER, z: c.z?.length ? c.z : undefined});
  if (c.expected_lower === undefined)
    return assert.throws(enclose, {code: "not_positive_definite"});
  const {lower, upper} = enclose();
  assert.ok(lower <= c.expected_lower && c.expected_upper <= upper);
  assert.equal(vk.newtonDecrement(c.h, c.g, {...LOWER, returnStep: true}).step.length, c.g.length);
  assert.ok(upper === Infinity || upper - lower <= 1e-14 * upper + 1e-322);
}

export const replays = {
  "assignment.dense": replayAssignment,
  "assignment.gated": replayAssignment,
  "assignment.invalid_entry": replayAssignment,
  "assignment.sparse": replayAssignment,
  "assignment.k_best"(c) {
    const actual = vk.bestAssignments(c.cost, c.k, toAssignmentOptions(c));
    assertIdentical(actual.map(({total}) => Number(total)), c.expected_totals);
  },

  "cluster.adjusted_rand"(c) {
    const repeated = (labels) => labels.flatMap((label, k) => Array(c.repeats[k]).fill(label));
    const options = {ignoreUnassigned: c.ignore_unassigned};
    // scikit-learn rounds more than once.
    const actual = vk.adjustedRandScore(repeated(c.a), repeated(c.b), options);
    assertClose(actual, c.expected_score, 1e-14 * Math.abs(actual));
  },
  "cluster.hdbscan_exact": replayHdbscan,
  "cluster.hdbscan_precomputed": replayHdbscan,
  "cluster.jaccard"(c) {
    const options = {nClustersA: c.n_clusters_a, nClustersB: c.n_clusters_b};
    assertIdentical(vk.clusterJaccardMatrix(c.a, c.b, options), c.expected_jaccard);
  },
  "cluster.stability_protocol"(c) {
    const actual = vk.clusterStability(
      c.x, {seed: toUnsigned(c.seed), groups: c.groups, fullNull: true, nNull: c.n_null}
    );
    assertIdentical(actual.labels, c.expected_labels);
    assertIdentical(actual.appearance, c.expected_appearance);
    assertIdentical(actual.pValue, c.expected_p_value);
    assertClose(actual.statistic, c.expected_statistic, 1e-14);
    c.expected_null_statistics.forEach(
      (value, k) => assertClose(actual.nullStatistics[k], value, 1e-14)
    );
  },

  "decision.certified_rank": (c) => assertRankRange(c, vk.certifiedRank(c.values, c.tol, c.gap)),
  "decision.decrement": replayDecrement,
  "decision.exact_rank": (c) => assertIdentical(vk.exactRank(c.x), c.expected_rank),
  "decision.gram_rank": (c) =>
    assertRankRange(c, vk.gramRank(c.g, {...LOWER, nRows: c.n_rows, tol: c.tol})),
  "decision.inertia": (c) =>
    assertIdentical(Object.values(vk.inertia(c.a, LOWER)), c.expected_signs),
  "decision.linear_system"(c) {
    assertIdentical(vk.encloseLogDeterminant(c.a).sign, c.expected_sign);
    const solve = () => vk.encloseSolution(c.a, c.b);
    if (c.expected_sign === 0) return assert.throws(solve, {code: "singular"});
    const {lower, upper} = solve();
    assert.ok(lower.data.every((bound, k) => bound <= upper.data[k]));
  },
  "decision.matrix_rank": (c) => assertRankRange(c, vk.matrixRank(c.x, {tol: c.tol})),
  "decision.rank_default_tolerance"(c) {
    assertIdentical(vk.matrixRank(c.x, {inputEpsilon: c.input_epsilon}).rank, c.expected_rank);
  },
  "decision.exact_dot": (c) => assertIdentical(vk.exactDot(c.x, c.y), c.expected_dot),
  "decision.exact_sum": (c) => assertIdentical(vk.exactSum(c.x), c.expected_sum),
  "decision.shadow_sum": (c) => assertIdentical(new vk.ShadowSum().push(c.x).sum, c.expected_sum),

  "lcd.distance"(c) {
    const weights = c.weights?.length ? c.weights : undefined;
    assertClose(
      vk.lcdDistance(c.points, {weights, bMax: c.b_max}), c.expected_distance[0], c.allowed_error
    );
  },
  "lcd.lowest_known"(c) {
    const actual = vk.gaussianLcdSamples(c.dim, c.num_points).distanceBeforeWhitening;
    assertClose(actual, c.expected_lowest, 0.02 * actual);
  },
  "lcd.objective"(c) {
    const {distance, gradient} = vk.lcdObjective(c.free_points, c.num_points, {bMax: c.b_max});
    assertClose(distance, c.expected_distance[0], c.allowed_error);
    c.expected_gradient?.data.forEach(
      (value, k) => assertClose(gradient.data[k], value, c.allowed_error)
    );
  },

  "random.multivariate": replayMultivariate,
  "random.stream": replayStream,
};
