import type { Token, Tx } from "./tables.ts";

export function allTokens(tx: Tx): Promise<Token[]> {
  return tx.selectFrom("tokens").selectAll().orderBy("name").execute();
}

export function tokenWithHash(tx: Tx, hash: string): Promise<Token | undefined> {
  return tx.selectFrom("tokens").selectAll().where("hash", "=", hash).executeTakeFirst();
}

export async function hasTokens(tx: Tx): Promise<boolean> {
  return (await tx.selectFrom("tokens").select("name").limit(1).execute()).length > 0;
}

export async function insertToken(tx: Tx, token: Token): Promise<void> {
  await tx.insertInto("tokens").values(token).execute();
}

/** Says whether there was one. */
export async function deleteToken(tx: Tx, name: string): Promise<boolean> {
  return (await tx.deleteFrom("tokens").where("name", "=", name).executeTakeFirstOrThrow()).numDeletedRows > 0;
}
