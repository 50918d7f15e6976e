import type { ColumnDataType, ColumnDefinitionBuilder, Expression, SqlBool } from "kysely";
import type { Tx } from "./tables.ts";

/** Everything that differs between database engines. All other queries are written once, in Kysely. */
export interface Database {
  /** Runs `work` on one snapshot. It never waits for a writer. */
  read<T>(work: (tx: Tx) => Promise<T>): Promise<T>;
  /** Runs `work` under the write lock and resolves once it is durable. It must await nothing but its queries. */
  write<T>(work: (tx: Tx) => Promise<T>): Promise<T>;
  /** Why the last write could not be stored, until one can be again. */
  readonly fault: string | undefined;
  /** A condition on `item_texts` that an index answers, and that every row holding all the terms meets. */
  mayContain(terms: string[]): Expression<SqlBool> | undefined;
  /** Removes the traces that deleted rows leave in logs, and optionally gives their space back. */
  scrub(options?: { shrink: boolean }): Promise<void>;
  close(): Promise<void>;
}

/** What migrations need from an engine. */
export interface SchemaDialect {
  serial: [ColumnDataType, (column: ColumnDefinitionBuilder) => ColumnDefinitionBuilder];
  createSearchIndex(tx: Tx): Promise<void>;
  version(tx: Tx): Promise<number>;
  setVersion(tx: Tx, version: number): Promise<void>;
}

/** Keeps a multi-row statement under every engine's limit on parameters. */
export const ROWS_PER_STATEMENT = 500;
