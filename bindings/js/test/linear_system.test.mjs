import assert from "node:assert/strict";
import test from "node:test";
import * as vk from "verikern";

const A = [[4, 1], [1, 3]];

test("encloseSolution returns the shape of b", () => {
  for (const b of [[1, 2], Float32Array.of(1, 2)]) {
    const {lower, upper} = vk.encloseSolution(A, b);
    assert.ok(lower[1] <= 7 / 11 && 7 / 11 <= upper[1] && upper[1] - lower[1] < 1e-15);
  }
  for (const b of [[[1, 0], [2, 0]], {data: [1, 0, 2, 0], rows: 2, cols: 2}]) {
    const {data, rows, cols} = vk.encloseSolution(A, b).upper;
    assert.deepEqual(
      [rows, cols, data[1], data[2]], [2, 2, 0, vk.encloseSolution(A, [1, 2]).upper[1]]
    );
  }
  assert.equal(vk.encloseSolution([], []).lower.length, 0);
  assert.throws(() => vk.encloseSolution(A, [1]), {code: "invalid_argument"});
});

test("a singular matrix has no solution, and the sign 0", () => {
  const singular = [[1, 2], [2, 4]];
  assert.throws(() => vk.encloseSolution(singular, [1, 2]), {code: "singular"});
  assert.deepEqual(
    vk.encloseLogDeterminant(singular), {sign: 0, lower: -Infinity, upper: -Infinity}
  );
});

test("a rank decision reports collinearity", () => {
  const x = [[1, 1, 0, 0], [1, 0, 1, 0], [1, 1, 0, 1e-17], [1, 0, 1, 0]];
  const decision = vk.matrixRank(x);
  assert.deepEqual(decision.dependencies, [Int32Array.of(0, 1)]);
  assert.deepEqual(decision.negligibleColumns, Int32Array.of(3));
  assert.equal(vk.matrixRank(x, {dependencies: false}).dependencies, null);
  assert.equal(vk.matrixRank(x, {columnScales: [1, 1, 1, 1]}).rank, 2);
  assert.equal(vk.gramRank([[1, 0], [0, 1]], {nRows: 2, columnScales: [1, 1e9]}).rank, 1);
  assert.throws(() => vk.matrixRank(x, {columnScales: []}), {code: "invalid_argument"});
});
