import * as z from "zod";
import { Conflict, explain, HubError, Invalid, NotFound } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { ROWS_PER_STATEMENT } from "../store/database.ts";
import { holdsWork, type Row, restoreRows, rowsOf, TABLE_NAMES, type TableName } from "../store/dump.ts";
import { FORMAT } from "../store/migrations/migrate.ts";
import type { Attachment, Tx } from "../store/tables.ts";

/** An archive is JSON Lines: a header, every row, each attachment's bytes, and a last line that proves it is whole. */
const Header = z.object({ archive: z.literal("loopback-hub"), format: z.int() });
const Line = z.union([
  z.object({ table: z.enum(TABLE_NAMES), row: z.record(z.string(), z.union([z.string(), z.number(), z.null()])) }),
  z.object({ blob: z.object({ item_id: z.string(), file: z.string() }), base64: z.string() }),
  z.object({ lines: z.int() }),
]);

export interface ArchiveCounts {
  items: number;
  attachments: number;
}

/** Writes one snapshot of the whole queue. */
export function exportQueue({ db, blobs }: Hub, writeLine: (line: string) => Promise<void>): Promise<ArchiveCounts> {
  return db.read(async (tx) => {
    const counts = { items: 0, attachments: 0 };
    let lines = 0;
    const write = (value: object): Promise<void> => {
      lines++;
      return writeLine(JSON.stringify(value));
    };
    await write({ archive: "loopback-hub", format: FORMAT });
    for (const table of TABLE_NAMES) {
      for await (const row of rowsOf(tx, table)) {
        await write({ table, row });
        if (table === "items") counts.items++;
        if (table !== "attachments") continue;
        const { item_id, file } = row as unknown as Attachment;
        // One file that has gone missing must not make the rest impossible to save.
        const bytes = await blobs.read({ item_id, file }).catch((error: unknown) => {
          if (!(error instanceof NotFound)) throw error;
        });
        if (bytes) await write({ blob: { item_id, file }, base64: bytes.toString("base64") });
        if (bytes) counts.attachments++;
      }
    }
    await write({ lines });
    return counts;
  });
}

/** Restores an archive into an empty queue: all of it, or nothing. */
export async function importQueue(hub: Hub, lines: AsyncIterable<string>): Promise<ArchiveCounts> {
  const written: Pick<Attachment, "item_id" | "file">[] = [];
  try {
    return await hub.db.write(async (tx) => {
      if (await holdsWork(tx)) throw new Conflict("This queue is not empty. Import into a new database with --db.");
      const items = await restore(tx, lines, async (blob, bytes) => {
        written.push(blob);
        await hub.blobs.write(blob, bytes);
      });
      await hub.db.adoptIds(tx);
      return { items, attachments: written.length };
    });
  } catch (error) {
    for (const blob of written) await hub.blobs.remove(blob);
    throw error instanceof HubError ? error : new Invalid(`The archive cannot be restored: ${explain(error)}`);
  }
}

async function restore(tx: Tx, lines: AsyncIterable<string>, keep: Hub["blobs"]["write"]): Promise<number> {
  let batch: { table: TableName; rows: [Row, ...Row[]] } | undefined;
  let [read, items, isWhole] = [0, 0, false];
  for await (const text of lines) {
    if (text.trim() === "") continue;
    if (++read === 1) {
      requireFormat(text);
      continue;
    }
    const line = Line.safeParse(parseLine(text)).data;
    if (!line || isWhole) throw new Invalid(`Line ${read} of the archive is damaged. Nothing was imported.`);
    if (batch && (!("table" in line) || line.table !== batch.table || batch.rows.length === ROWS_PER_STATEMENT)) {
      await restoreRows(tx, batch.table, batch.rows);
      batch = undefined;
    }
    if ("lines" in line) isWhole = line.lines === read - 1;
    else if ("blob" in line) await keep(line.blob, Buffer.from(line.base64, "base64"));
    else if (batch) batch.rows.push(line.row);
    else batch = { table: line.table, rows: [line.row] };
    if ("table" in line && line.table === "items") items++;
  }
  if (!isWhole) throw new Invalid("The archive is incomplete: some of its lines are missing. Nothing was imported.");
  return items;
}

function parseLine(text: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch {
    return undefined;
  }
}

function requireFormat(firstLine: string): void {
  const header = Header.safeParse(parseLine(firstLine)).data;
  if (!header) throw new Invalid("This is not an archive from `loopback-hub export`, saved as UTF-8.");
  if (header.format > FORMAT) throw new Invalid("A newer loopback-hub wrote this archive. Upgrade loopback-hub.");
}
