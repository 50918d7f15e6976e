/** Makes what a user would install, from a copy of the working tree, so that the checkout's dist/ is never touched. */
import { execFile } from "node:child_process";
import { cpSync, existsSync, readdirSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
/** What npm, git and vitest set for the checkout. NODE_ENV would make the build a development one. */
const OF_THIS_RUN =
  /^(npm_(package_|lifecycle_|config_local_prefix|.*execpath|command)|GIT_|NODE_ENV$|VITEST|LOOPBACK_)/;

/** A PATH that leads with this Node, and so with its npm, and that has none of the checkout's tools. */
export function pathWith(node) {
  const folders = process.env.PATH.split(delimiter).filter((folder) => !folder.includes("node_modules"));
  return [dirname(node), ...folders].join(delimiter);
}

/** Gives all that the command printed, and throws if it fails. */
export async function run(command, args, { cwd, node = process.execPath }) {
  const inherited = Object.entries(process.env).filter(([name]) => !OF_THIS_RUN.test(name));
  const env = { ...Object.fromEntries(inherited), PATH: pathWith(node) };
  const { stdout, stderr } = await promisify(execFile)(command, args, { cwd, env, maxBuffer: 2 ** 26 });
  return stdout + stderr;
}

export async function makeArtefacts(folder) {
  const cwd = join(folder, "source");
  const listed = await run("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: ROOT });
  for (const path of listed.split("\0").filter((path) => path && existsSync(join(ROOT, path)))) {
    cpSync(join(ROOT, path), join(cwd, path), { recursive: true });
  }
  const settings = ["user.name=test", "user.email=test@example.com", "commit.gpgsign=false"].flatMap((one) => [
    "-c",
    one,
  ]);
  for (const step of [["init"], ["add", "."], [...settings, "commit", "--no-verify", "-m", "Snapshot"]]) {
    await run("git", step, { cwd });
  }

  // Packing builds, so it borrows the checkout's tools. The commit above does not have them.
  symlinkSync(join(ROOT, "node_modules"), join(cwd, "node_modules"), "junction");
  await run("npm", ["pack", "--pack-destination", folder], { cwd });
  const tarball = readdirSync(folder).find((name) => name.endsWith(".tgz"));
  return { tarball: join(folder, tarball), "git URL": `git+${pathToFileURL(cwd)}` };
}
