import { NotFound } from "../../errors.ts";
import type { Blobs } from "../blobs.ts";
import type { Connections } from "./connection.ts";

/** Hubs share no disk, so the bytes of attachments live in the database. */
export function blobsIn({ query }: Connections): Blobs {
  return {
    fault: undefined,
    path: () => undefined,
    async write({ item_id, file }, bytes) {
      const insert =
        "insert into blobs values ($1, $2, $3) on conflict (item_id, file) do update set bytes = excluded.bytes";
      await query(insert, [item_id, file, bytes]);
    },
    async read({ item_id, file }) {
      const { rows } = await query("select bytes from blobs where item_id = $1 and file = $2", [item_id, file]);
      if (!rows[0]) throw new NotFound("This attachment's bytes are missing from the database.");
      return rows[0].bytes;
    },
    async remove({ item_id, file }) {
      await query("delete from blobs where item_id = $1 and file = $2", [item_id, file]);
    },
    async removeAll(itemId) {
      await query("delete from blobs where item_id = $1", [itemId]);
    },
  };
}
