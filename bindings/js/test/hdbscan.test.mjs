import assert from "node:assert/strict";
import test from "node:test";
import * as vk from "verikern";

const line = [[0], [1], [2], [10], [11], [12]];
const sizes = {
  minClusterSize: 3,
  minSamples: 2
};

test("a fit gives its spanning tree, cuts and centers", () => {
  const fit = vk.clusterHdbscan(line, {...sizes, metric: "manhattan", withSpanningTree: true});
  assert.deepEqual([...fit.spanningTree.data.slice(-3)], [2, 3, 8]);
  assert.equal(fit.relativeValidity, 7 / 8);
  assert.deepEqual([...vk.hdbscanCut(fit, 9, {minClusterSize: 2})], [0, 0, 0, 0, 0, 0]);
  assert.deepEqual([...vk.clusterCentroids(line, fit).data], [1, 11]);
  assert.deepEqual([...vk.clusterMedoids(line, fit)], [1, 4]);
  assert.match(vk.plotCondensedTree(fit, {title: "<a> é"}), />&lt;a&gt; é</);
});

test("a predictor labels new points until it is freed", () => {
  const predictor = new vk.HdbscanPredictor(line, vk.clusterHdbscan(line, sizes), sizes);
  const {labels, memberships} =
    predictor.predict([[1.5], [6], [NaN], [11]], {withMemberships: true});
  assert.deepEqual([...labels], [0, -1, -3, 1]);
  assert.equal(memberships.cols, 2);
  predictor.free();
  predictor.free();
  assert.throws(() => predictor.predict([[1]]), {code: "invalid_argument"});
});

test("cosine distances ignore length, and absent edges connect nothing", () => {
  const rays = [[1, 0], [0, 3], [90, 1], [1, 70], [5, 0], [0, 8]];
  assert.deepEqual(
    [...vk.clusterHdbscan(rays, {...sizes, metric: "cosine"}).labels], [0, 1, 0, 1, 0, 1]
  );
  const fit =
    vk.clusterHdbscan([[0, 1, 1], [3, 2, 1]], {minClusterSize: 2, metric: "edgeList", nRows: 5});
  assert.deepEqual([...fit.labels], [0, 0, 1, 1, -1]);
});
