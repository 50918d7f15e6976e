import { explain, HubError, SetupError, Unavailable } from "../../errors.ts";
import { type Store, withoutPassword } from "../database.ts";
import { isCurrent, migrate } from "../migrations/migrate.ts";
import { blobsIn } from "./blobs.ts";
import { openPool } from "./connection.ts";
import { PostgresDatabase } from "./database.ts";
import { postgresSchema } from "./schema-dialect.ts";

/** Connects, and migrates as needed. Any number of hubs may do so at once. */
export async function openPostgres(url: string): Promise<Store> {
  if (!URL.canParse(url))
    throw new SetupError("The database's URL cannot be read. Percent-encode any @, / or # in its password.");
  const connections = openPool(url);
  const db = new PostgresDatabase(url, connections);
  try {
    if (!(await db.read((tx) => isCurrent(tx, postgresSchema)))) await db.write((tx) => migrate(tx, postgresSchema));
    return { db, blobs: blobsIn(connections) };
  } catch (error) {
    await db.close();
    const { message, code } = (error instanceof Unavailable ? error.cause : error) as NodeJS.ErrnoException;
    const isExplained = error instanceof HubError && !(error instanceof Unavailable);
    const cause = isExplained
      ? explain(error)
      : `${message || code}. Check the URL, and give the hub a database of its own.`;
    throw new SetupError(`Cannot open the database ${withoutPassword(url)}: ${cause}`, { cause: error });
  }
}
