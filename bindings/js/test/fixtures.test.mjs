// Replays the frozen cases of fixtures/ through the package. A claim without a replay here fails.
import assert from "node:assert/strict";
import {readdirSync, readFileSync} from "node:fs";
import {join} from "node:path";
import test from "node:test";

import {replays} from "./replays.mjs";

function parseHex(text) {
  const parts = /^(-?)0x([01])\.([0-9a-f]+)p([+-]\d+)$/.exec(text);
  if (!parts) return Number(text.replace("inf", "Infinity"));
  const [, sign, lead, digits, exponent] = parts;
  const biased = lead === "1" ? BigInt(Number(exponent) + 1023) : 0n;
  const bits = (sign ? 1n << 63n : 0n) | (biased << 52n) | BigInt(`0x${digits.padEnd(13, "0")}`);
  return new Float64Array(BigUint64Array.of(bits).buffer)[0];
}

// Integers are numbers where that is exact, and bigints elsewhere.
function parseField({text, shape, reals, integers}) {
  if (text !== undefined) return text;
  const isSmall = integers?.every((value) => Number.isSafeInteger(Number(value)));
  const data = reals ? reals.map(parseHex) : integers.map(isSmall ? Number : BigInt);
  if (shape.length === 2) return {data, rows: shape[0], cols: shape[1]};
  return shape.length === 0 ? data[0] : data;
}

const root = process.env.VERIKERN_FIXTURES;
const files =
  readdirSync(root, {withFileTypes: true})
    .filter((entry) => entry.isDirectory())
    .flatMap(({name}) => readdirSync(join(root, name)).map((file) => join(root, name, file)))
    .filter((path) => path.endsWith(".json"));
assert.notEqual(files.length, 0);

for (const path of files) {
  for (const {name, claim, fields} of JSON.parse(readFileSync(path, "utf8")).cases) {
    test(`${claim}: ${name}`, () => {
      const parsed = Object.entries(fields).map(([key, field]) => [key, parseField(field)]);
      const unread = new Set(Object.keys(fields).filter((key) => key.startsWith("expected")));
      const read = (target, key) => (unread.delete(key), target[key]);
      replays[claim](new Proxy(Object.fromEntries(parsed), {get: read}));
      unread.delete("expected_varying_part");  // A value inside the reference.
      assert.deepEqual([...unread], []);
    });
  }
}
