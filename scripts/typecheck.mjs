// Checks the source: the Node project, then each browser project, which has its own tsconfig.json.
import { execSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";

const projects = [".", ...readdirSync("src").map((name) => `src/${name}`)];
for (const project of projects.filter((folder) => existsSync(`${folder}/tsconfig.json`))) {
  execSync(`npx tsc -p ${project}`, { stdio: "inherit" });
}
