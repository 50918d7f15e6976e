// Bundles everything that runs on Node. Users install only the packages under "dependencies".
import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { build } from "esbuild";

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));

execSync("npx tsc -p scripts/tsconfig.types.json", { stdio: "inherit" });
await build({
  entryPoints: {
    cli: "src/cli/main.ts",
    index: "src/index.ts",
    testing: "src/sources/testing/index.ts",
    vite: "src/vite/index.ts",
  },
  outdir: "dist",
  chunkNames: "chunk-[hash]",
  bundle: true,
  splitting: true,
  platform: "node",
  target: "node20",
  format: "esm",
  mainFields: ["module", "main"],
  // zod is bundled too, which starts faster; it is a dependency for the sake of our type declarations.
  external: Object.keys(dependencies).filter((name) => name !== "zod"),
  banner: {
    js: 'import { createRequire as __requireFrom } from "node:module"; const require = __requireFrom(import.meta.url);',
  },
  logLevel: "warning",
});
