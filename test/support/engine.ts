import { join } from "node:path";
import { inject } from "vitest";
import { digest } from "../../src/hub/ids.ts";
import { onServer } from "./postgres.ts";

/** Test files that the "postgres" project lists run a second time, on a real server. */
export const onPostgres = process.env.TEST_ENGINE === "postgres";

/** A schema is as good as a database of one's own, and far quicker to make. The same name gives the same one. */
export async function postgresDatabase(name, server = inject("postgres")) {
  const schema = `test_${Buffer.from(digest(name)).toString("hex")}`;
  await onServer(server, `create schema if not exists ${schema}`);
  return `${server}?options=${encodeURIComponent(`-c search_path=${schema},public`)}`;
}

export const databaseIn = (folder) => (onPostgres ? postgresDatabase(folder) : join(folder, "loopback.db"));
