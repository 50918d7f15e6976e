import { once } from "node:events";
import { open } from "node:fs/promises";
import { createInterface } from "node:readline";
import { finished } from "node:stream/promises";
import { explain, SetupError } from "../../hub/errors.ts";
import { type ArchiveCounts, exportQueue, importQueue } from "../../hub/queue/archive.ts";
import { plural } from "../../hub/text.ts";
import { type Flags, withHub } from "../context.ts";
import { print, tell } from "../output.ts";
import { expandHome } from "../paths.ts";

function summary({ items, attachments }: ArchiveCounts): string {
  return `${plural(items, "item")} and ${plural(attachments, "attachment")}`;
}

function openFile(file: string, flags: "r" | "wx"): ReturnType<typeof open> {
  return open(expandHome(file), flags, 0o600).catch((error: NodeJS.ErrnoException) => {
    throw new SetupError(
      error.code === "EEXIST"
        ? `${file} already exists. Choose another name.`
        : `Cannot open ${file}: ${explain(error)}`,
    );
  });
}

export function exportArchive(flags: Flags, file = "-"): Promise<void> {
  return withHub(flags, async (hub) => {
    const output = file === "-" ? process.stdout : (await openFile(file, "wx")).createWriteStream({ flush: true });
    const counts = await exportQueue(hub, async (line) => {
      if (!output.write(`${line}\n`)) await once(output, "drain");
    });
    if (file === "-") return tell(`Exported ${summary(counts)}.`);
    await finished(output.end());
    print(flags, counts, () => `Exported ${summary(counts)} to ${file}.`);
  });
}

export function importArchive(flags: Flags, file = "-"): Promise<void> {
  return withHub(flags, async (hub) => {
    const input = file === "-" ? process.stdin : (await openFile(file, "r")).createReadStream();
    // Lines that are read before anything listens would be lost, so reading starts with the first `next()`.
    const lines = {
      [Symbol.asyncIterator]: () => createInterface({ input, crlfDelay: Infinity })[Symbol.asyncIterator](),
    };
    const counts = await importQueue(hub, lines);
    print(flags, counts, () => `Imported ${summary(counts)}.`);
  });
}
