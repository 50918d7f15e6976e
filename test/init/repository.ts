import { mkdirSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { newHome } from "../support/binary.ts";
import { temporaryFolder } from "../support/hub.ts";

/** A repository that holds `files`, with the helpers of binary.ts running inside it. */
export function newRepository(files = {}, { root = realpathSync(temporaryFolder()), ...options } = {}) {
  const home = newHome({ ...options, cwd: root });
  function put(path, content) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content.constructor === Object ? JSON.stringify(content) : content);
  }
  for (const [path, content] of Object.entries(files)) put(path, content);
  const read = (path) => readFileSync(join(root, path), "utf8");

  return {
    ...home,
    ...{ root, put, read },
    init: (...args) => home.json("init", "--project", "shop", "--write", ...args),
    snapshot: () =>
      Object.fromEntries(
        readdirSync(root, { recursive: true })
          .filter((path) => statSync(join(root, path)).isFile())
          .map((path) => [path, read(path)]),
      ),
  };
}

export const outcomeOf = (result, file) => result.files.find((outcome) => outcome.file === file);
