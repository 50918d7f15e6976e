import { DatabaseSync, type DatabaseSyncInstance } from "@photostructure/sqlite";
import { Kysely, type KyselyPlugin, SqliteDialect, type SqliteStatement } from "kysely";
import { giveWay } from "../../fair-share.ts";
import type { Tables, Tx } from "../tables.ts";

const CACHED_STATEMENTS = 300;

/** The driver never waits, so without this a write of many statements would hold up every other request. */
export const GIVING_WAY: KyselyPlugin = {
  transformQuery: ({ node }) => node,
  async transformResult({ result }) {
    await giveWay();
    return result;
  },
};

export interface Connection {
  native: DatabaseSyncInstance;
  queries: Tx;
}

/** SQLite's primary result codes that the hub handles. */
export const SqliteCode = { busy: 5, readOnly: 8, io: 10, corrupt: 11, full: 13, cantOpen: 14, notADatabase: 26 };

export function sqliteCode(error: unknown): number | undefined {
  const { errcode } = error as { errcode?: number };
  return errcode === undefined ? undefined : errcode & 0xff;
}

export function connect(path: string, busyTimeoutMs: number, plugins: KyselyPlugin[] = []): Connection {
  const native = new DatabaseSync(path, { timeout: busyTimeoutMs });
  const statements = new Map<string, SqliteStatement>();

  function prepare(sql: string): SqliteStatement {
    const statement = statements.get(sql) ?? compile(native, sql);
    // Re-inserting keeps the map in order of use, so the first key is the one to evict.
    statements.delete(sql);
    statements.set(sql, statement);
    if (statements.size > CACHED_STATEMENTS) statements.delete(statements.keys().next().value as string);
    return statement;
  }

  const dialect = new SqliteDialect({ database: { prepare, close: () => {} } });
  return { native, queries: new Kysely<Tables>({ dialect, plugins }) };
}

function compile(native: DatabaseSyncInstance, sql: string): SqliteStatement {
  const statement = native.prepare(sql);
  return {
    reader: statement.columns().length > 0,
    all: (parameters) => statement.all(...parameters.map(bindable)),
    run: (parameters) => statement.run(...parameters.map(bindable)),
    iterate: (parameters) => statement.iterate(...parameters.map(bindable)),
  };
}

/** The driver would silently cut a string at its first NUL. */
function bindable(value: unknown): unknown {
  return typeof value === "string" ? value.replaceAll("\0", "\ufffd") : value;
}
