// Capacities, bottlenecks, gates and the derived fields of an assignment.
import assert from "node:assert/strict";
import test from "node:test";
import * as vk from "verikern";

const COST = [[1, 5], [2, 9], [3, 4]];
const listTotals = (results) => results.map(({totalFloat}) => totalFloat);
const assertInvalid = (body, message) => assert.throws(body, {code: "invalid_argument", message});

test("a column takes rows up to its capacity", () => {
  const best = vk.solveAssignment(COST, {colCapacities: [1, 2], verify: true});
  assert.deepEqual([...best.colOfRow], [1, 0, 1]);
  assert.equal(`${best.total}`, "11");
  assert.equal(vk.solveAssignment(COST, {colCapacities: 2, maximize: true}).totalFloat, 17);
  assert.equal(
    vk.solveAssignment(COST, {colCapacities: 3n, unmatchedRowCost: 2.5}).totalFloat, 5.5
  );
  const verdict = vk.checkAssignment(COST, [0, 1, 2], [0, 1, 1], {colCapacities: [1, 2]});
  assert.equal(`${verdict.excess}`, "3");
});

test("invalid capacities are rejected by index, and too little capacity has a witness", () => {
  const solve = (colCapacities) => () => vk.solveAssignment(COST, {colCapacities});
  assertInvalid(solve([3, -1]), /col_capacities\[1\] is -1/);
  assertInvalid(solve([3, 1.5]), /colCapacities\[1\]/);
  assertInvalid(solve([]), /colCapacities has 0 values/);
  const witness = {rows: Int32Array.of(0, 1, 2), cols: Int32Array.of(0, 1)};
  assert.throws(solve(1), {code: "infeasible", witness});
});

test("the bottleneck comes before the total", () => {
  const cost = [[0, 6], [6, 7]];
  const best = vk.solveBottleneckAssignment(cost, {verify: true});
  assert.deepEqual([[...best.cols], `${best.bottleneck}`, best.totalFloat], [[1, 0], "6", 12]);
  assert.ok(best.witness.rows.length > best.witness.cols.length);
  assert.equal(JSON.parse(JSON.stringify(best)).bottleneck, "6");
  assert.equal(`${vk.solveBottleneckAssignment(COST, {colCapacities: [1, 2]}).bottleneck}`, "5");
  assert.equal(`${vk.solveBottleneckAssignment(COST, {maximize: true}).bottleneck}`, "3");
  assert.equal(vk.solveBottleneckAssignment([]).bottleneck, null);
  assert.throws(() => vk.solveBottleneckAssignment([[Infinity]]), {code: "infeasible"});
});

test("NaN forbids a pair on request", () => {
  assertInvalid(() => vk.solveAssignment([[NaN, 2]]), /NaN at row 0, column 0/);
  assert.deepEqual([...vk.linearSumAssignment([[NaN, 2]], {nanPolicy: "forbid"}).cols], [1]);
  assertInvalid(() => vk.solveAssignment([[1]], {nanPolicy: "omit"}), /nanPolicy/);
});

test("an infinite unmatched cost forces a match", () => {
  const best = vk.solveAssignment(COST, {unmatchedCost: 0, unmatchedRowCost: [0, Infinity, 0]});
  assert.deepEqual(
    [best.colOfRow, best.unmatchedRows, best.unmatchedCols].map((indices) => [...indices]),
    [[-1, 0, -1], [0, 2], [1]],
  );
});

test("each problem of a batch has its own gates", () => {
  const gates = [{unmatchedCost: 1}, {unmatchedRowCost: 5}, {unmatchedColCost: [2, 0]}, {}];
  const problems = [[[5]], [[5]], [[5, 6]], [[5]]];
  const results = vk.solveAssignments(problems, {gates});
  assert.deepEqual(listTotals(results), [2, 5, 2, 5]);
  assert.deepEqual(results.map(({rows}) => rows.length), [0, 1, 0, 1]);
  assertInvalid(() => vk.solveAssignments(problems, {gates: [{}]}), /1 elements for 4/);
  assertInvalid(() => vk.solveAssignments(problems, {gates, unmatchedCost: 1}), /not both/);
});

test("maxTotal ends the ranking", () => {
  const rank = (maxTotal) => listTotals(vk.bestAssignments([[1, 4], [4, 9]], 5, {maxTotal}));
  assert.deepEqual([rank(7), rank(8), rank(undefined)], [[], [8], [8, 10]]);
  assertInvalid(() => vk.solveAssignment([[1]], {maxTotal: 1}), /no option maxTotal/);
});
