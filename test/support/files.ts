import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

export function filesIn(folder) {
  return readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());
}

/** Every byte that the hub has written, as text to search. The config file is the user's own. */
export function onDisk(folder) {
  return filesIn(folder)
    .filter((path) => !path.endsWith("config.json"))
    .map((path) => readFileSync(path, "latin1"))
    .join("\n");
}
