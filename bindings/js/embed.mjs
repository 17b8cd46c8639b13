// Usage: node embed.mjs INPUT.wasm OUTPUT.ts
// The binary goes inside a module, so that Node, browsers and bundlers all load it by `import`.
import {readFileSync, writeFileSync} from "node:fs";

const [input, output] = process.argv.slice(2);
writeFileSync(output, `export const base64: string = "${readFileSync(input, "base64")}";\n`);
