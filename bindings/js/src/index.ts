import {Call} from "./call.js";
import {exported} from "./instance.js";
import {readText} from "./scalars.js";

export * from "./assignment.js";
export * from "./cluster.js";
export * from "./decision.js";
export {Fraction} from "./fraction.js";
export * from "./lcd.js";
export * from "./linear_system.js";
export * from "./random.js";
export * from "./stability.js";
export * from "./sums.js";
export {VerikernError} from "./types.js";
export type {Control, ErrorCode, Matrix, MatrixLike, MatrixView, Terms, TriangleOption, Vector} from "./types.js";

export const version: string = readText(exported.verikern_version());

/** Throws unless this build does IEEE-754 arithmetic as written. */
export function selfTest(): void {
  Call.with({}, (call) => call.run("selfTest"));
}
