import { randomBytes } from "node:crypto";
import type { Tx } from "./tables.ts";

/** The project's write-only key, made on first use. */
export async function keyOfProject(tx: Tx, project: string): Promise<{ number: number; secret: string }> {
  const keys = tx.selectFrom("project_keys").select(["number", "secret"]).where("project", "=", project);
  const existing = await keys.executeTakeFirst();
  if (existing) return existing;
  await tx
    .insertInto("project_keys")
    .values({ project, secret: randomBytes(16).toString("hex") })
    .execute();
  return keys.executeTakeFirstOrThrow();
}

export async function projectWithKey(tx: Tx, secret: string): Promise<string | undefined> {
  return (await tx.selectFrom("project_keys").select("project").where("secret", "=", secret).executeTakeFirst())
    ?.project;
}

export async function receiptSecret(tx: Tx): Promise<string> {
  return (await tx.selectFrom("secrets").select("value").where("name", "=", "receipts").executeTakeFirstOrThrow())
    .value;
}
