import { type Compilable, CompiledQuery } from "kysely";
import type { Tx } from "./tables.ts";

/** Statements come in only these sizes, so that few need preparing and none nears an engine's limit on parameters. */
const SIZES = [128, 64, 32, 16, 8, 4, 2, 1];

/** Splits rows or keys between statements. */
export function* inStatements<T>(values: T[]): Generator<T[]> {
  let start = 0;
  for (const size of SIZES) {
    for (; values.length - start >= size; start += size) yield values.slice(start, start + size);
  }
}

/**
 * Makes a function that inserts any number of rows, and gives what the statement returns. Building a statement costs
 * about as much as running it, so `build` runs once for each engine and size. It must bind nothing but the rows, which
 * must all have the same columns, none of them `undefined`.
 */
export function bulkInsert<Row extends object, Returned>(
  build: (tx: Tx, rows: Row[]) => Compilable<Returned>,
): (tx: Tx, rows: Row[]) => Promise<Returned[]> {
  const built = new Map<string, { sql: string; columns: (keyof Row)[] }>();
  return async (tx, rows) => {
    const returned: Returned[] = [];
    for (const some of inStatements(rows)) {
      const key = `${tx.getExecutor().adapter.constructor.name} ${some.length}`;
      const statement = built.get(key) ?? {
        sql: build(tx, some).compile().sql,
        columns: Object.keys(some[0] as Row) as (keyof Row)[],
      };
      built.set(key, statement);
      const values: unknown[] = [];
      for (const row of some) for (const column of statement.columns) values.push(row[column]);
      returned.push(...(await tx.executeQuery<Returned>(CompiledQuery.raw(statement.sql, values))).rows);
    }
    return returned;
  };
}
