// Bundles everything that runs on Node. Users install only the packages under "dependencies".
import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { build } from "esbuild";

const installed = Object.keys(JSON.parse(readFileSync("package.json", "utf8")).dependencies);
const shared = {
  outdir: "dist",
  chunkNames: "chunk-[hash]",
  bundle: true,
  splitting: true,
  platform: "node",
  target: "node20",
  format: "esm",
  mainFields: ["module", "main"],
  banner: {
    js: 'import { createRequire as __requireFrom } from "node:module"; const require = __requireFrom(import.meta.url);',
  },
  logLevel: "warning",
};

/** Every agent waits for the binary to load, so it leaves out large modules that it imports but never calls. */
const UNUSED = [
  [/zod[\\/]v4[\\/]locales[\\/]index\.js$/, "export {}"],
  [/sdk[\\/].*[\\/]ajv-provider\.js$/, "export class AjvJsonSchemaValidator {}"],
];
const withoutUnused = {
  name: "without-unused",
  setup({ onLoad }) {
    for (const [filter, contents] of UNUSED) onLoad({ filter }, () => ({ contents }));
  },
};

execSync("npx tsc -p scripts/tsconfig.types.json", { stdio: "inherit" });
await build({
  ...shared,
  entryPoints: { index: "src/index.ts", testing: "src/sources/testing/index.ts", vite: "src/vite/index.ts" },
  external: installed,
});
await build({
  ...shared,
  entryPoints: { cli: "src/cli/main.ts" },
  external: installed.filter((name) => name !== "zod"),
  plugins: [withoutUnused],
  // Names stay, so that a stack trace in the log can still be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 500,
});
