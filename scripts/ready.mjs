// Makes a checkout runnable: installs and builds, each only when it is missing or out of date.
import { execSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const newestIn = (folder) =>
  Math.max(...readdirSync(folder, { recursive: true }).map((f) => modified(join(folder, f))));
const run = (command) => execSync(command, { stdio: ["ignore", process.stderr, process.stderr] });

if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
  run("npm ci --include=dev --ignore-scripts --no-audit --no-fund");
}
const sources = [...["src", "connectors", "scripts"].map(newestIn), modified("package-lock.json")];
if (modified("dist/cli.js") < Math.max(...sources)) run("npm run --silent build");
