import {layouts} from "./abi.js";
import {Call} from "./call.js";
import {copyMatrix, copySymmetricMatrix, copyVector} from "./inputs.js";
import {readBytes, readIndices, readReals, readWords} from "./memory.js";
import {toUint32} from "./scalars.js";
import {type Control, type Matrix, type MatrixLike, throwInvalidArgument, type TriangleOption, type Vector} from "./types.js";

/** A non-negative integer of any size, or a sequence of them, as for NumPy. */
export type Entropy = number|bigint|Vector;

/** A generator that is passed as a seed advances. */
export type Seed = Entropy|Generator;

const STATE_SIZE = layouts.generator.size;
const POOL_SIZE = 4;

/** Each integer becomes one or more 32-bit words, least significant first. */
function toSeedWords(seed: Entropy): number[] {
  const isSequence = typeof seed === "object" && seed !== null && "length" in seed;
  const words: number[] = [];
  for (const value of isSequence ? Array.from<number|bigint>(seed) : [seed]) {
    if (!((typeof value === "bigint" || Number.isSafeInteger(value)) && value >= 0)) {
      throwInvalidArgument(`seed must hold non-negative safe integers or bigints, not ${value}`);
    }
    let rest = BigInt(value);
    do {
      words.push(Number(rest & 0xffffffffn));
      rest >>= 32n;
    } while (rest > 0n);
  }
  return words;
}

/** The stream of numpy.random.default_rng(seed), bit for bit. Not for cryptography. */
export class Generator {
  #state: Uint8Array;

  constructor(seed: Entropy) {
    const words = toSeedWords(seed);
    this.#state = Call.with({}, (call) => {
      const state = call.allocateOutput("generator");
      const seedView = {words: call.copyBytes(Uint32Array.from(words)), size: words.length};
      call.run("generatorSeed", seedView, state);
      return readBytes(state, STATE_SIZE);
    });
    // The library drops trailing zero words, as it readResults the words for one integer. Beyond
    // the pool NumPy mixes them in, and mixing in a zero is also how child number 0 is made.
    for (let k = words.length - 1; k >= POOL_SIZE && words[k] === 0; --k) {
      this.#state = this.spawn(1)[0].#state;
    }
  }

  /** @internal Runs `body` on the state's address, and keeps the state that it writes. */
  static advance<Result>(seed: Seed, call: Call, body: (state: number) => Result): Result {
    const generator = seed instanceof Generator ? seed : new Generator(seed);
    const state = call.copyBytes(generator.#state);
    const result = body(state);
    generator.#state = readBytes(state, STATE_SIZE);
    return result;
  }

  randomRaw(count: number, control: Control = {}): BigUint64Array {
    return this.draw("randomRaw", count, control, readWords);
  }

  standardNormal(count: number, control: Control = {}): Float64Array {
    return this.draw("standardNormal", count, control, readReals);
  }

  permutation(n: number, control: Control = {}): Int32Array {
    return randomPermutations(n, 1, this, control).data;
  }

  /** Generators that are independent of this one and of its other children. */
  spawn(count: number, control: Control = {}): Generator[] {
    return this.draw(
      "generatorSpawn",
      count,
      control,
      (children, length) => Array.from({length}, (_, k) => {
        const child = new Generator(0);
        child.#state = readBytes(children + k * STATE_SIZE, STATE_SIZE);
        return child;
      }),
    );
  }

  private draw<Result>(
    name: "randomRaw"|"standardNormal"|"generatorSpawn",
    count: number,
    control: Control,
    readResult: (address: number, count: number) => Result,
  ): Result {
    return Call.withOnly(control, [], (call) => {
      const output = call.allocateOutput(), length = toUint32(count, "count");
      Generator.advance(this, call, (state) => call.run(name, state, length, output));
      return readResult(call.freeOutputOnExit(output), length);
    });
  }
}

/** `count` successive permutations of 0 .. n - 1, one in each row. */
export function randomPermutations(n: number, count: number, seed: Seed, control: Control = {}):
  Matrix<Int32Array> {
  return Call.withOnly(control, [], (call) => {
    const output = call.allocateOutput(), rows = toUint32(count, "count"), cols = toUint32(n, "n");
    Generator.advance(
      seed, call, (state) => call.run("randomPermutations", state, cols, rows, output)
    );
    return {data: readIndices(call.freeOutputOnExit(output), rows * cols), rows, cols};
  });
}

export interface MultivariateNormalOptions extends TriangleOption, Control {
  /** In place of `cov`, which must be null: any L with a row for each entry of the mean. */
  factor?: MatrixLike;
}

/** `n` draws, one in each row, as NumPy's with method="cholesky". */
export function randomMultivariateNormal(
  mean: Vector,
  cov: MatrixLike|null,
  n: number,
  seed: Seed,
  options: MultivariateNormalOptions = {},
): Matrix {
  return Call.withOnly(options, ["triangle", "factor"], (call) => {
    const {factor, triangle} = options;
    if (factor !== undefined && (cov !== null || triangle !== undefined)) {
      throwInvalidArgument("factor cannot be given with cov or triangle");
    }
    const meanView = copyVector(call, mean, "mean");
    const matrix = factor === undefined ?
      copySymmetricMatrix(
        call, cov ?? throwInvalidArgument("cov or factor is required"), "cov", triangle
      ) :
      copyMatrix(call, factor, "factor");
    const name =
      factor === undefined ? "randomMultivariateNormal" : "randomMultivariateNormalFromFactor";
    const output = call.allocateOutput(), rows = toUint32(n, "n"), cols = meanView.size;
    Generator.advance(seed, call, (state) => call.run(name, state, meanView, matrix, rows, output));
    return {data: readReals(call.freeOutputOnExit(output), rows * cols), rows, cols};
  });
}

/** The lower Cholesky factor that `randomMultivariateNormal` uses. */
export function covarianceFactor(cov: MatrixLike, options: TriangleOption&Control = {}): Matrix {
  return Call.withOnly(options, ["triangle"], (call) => {
    const matrix = copySymmetricMatrix(call, cov, "cov", options.triangle);
    const output = call.allocateOutput();
    call.run("covarianceFactor", matrix, output);
    const {rows} = matrix;
    return {data: readReals(call.freeOutputOnExit(output), rows * rows), rows, cols: rows};
  });
}
