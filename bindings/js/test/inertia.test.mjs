import assert from "node:assert/strict";
import test from "node:test";
import * as vk from "verikern";

test("inertia counts the eigenvalues within tol as zero", () => {
  const a = [[1, 2], [2, 1]];  // the eigenvalues are 3 and -1
  assert.deepEqual(vk.inertia(a, {tol: 0.5}), {positive: 1, zero: 0, negative: 1});
  assert.deepEqual(vk.inertia(a, {tol: 1}), {positive: 1, zero: 1, negative: 0});
  assert.throws(() => vk.inertia(a, {tol: -1}), {code: "invalid_argument"});
});

test("newtonDecrement returns the step", () => {
  const {lower, upper, step} = vk.newtonDecrement([[4, 1], [1, 3]], [6, 7], {returnStep: true});
  assert.ok(lower <= 20 && 20 <= upper);
  assert.ok(Math.abs(step[0] - 1) < 1e-15 && Math.abs(step[1] - 2) < 1e-15);
});
