// Writes dist/registry/: each shadcn item with its files' contents, as `shadcn add` takes it.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { registryIndex } from "../generate/registry.mjs";
// One of those files is the built widget. A step runs once, however often it is imported.
import "./widget.mjs";

mkdirSync("dist/registry", { recursive: true });
for (const item of registryIndex().items) {
  const files = item.files?.map((file) => ({ ...file, content: readFileSync(file.path, "utf8") }));
  const built = { $schema: "https://ui.shadcn.com/schema/registry-item.json", ...item, files };
  writeFileSync(`dist/registry/${item.name}.json`, JSON.stringify(built));
}
