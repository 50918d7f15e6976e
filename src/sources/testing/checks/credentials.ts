import { format } from "node:util";
import { sql } from "kysely";
import type { Hub } from "../../../hub/hub.ts";
import { refusal } from "../relay.ts";
import { type Check, ensure, type Trial } from "../trial.ts";

export const credentials: Check = {
  promise: "leaves no credential in any row or log",
  run: (trial) =>
    trial(async (t) => {
      ensure(
        t.secrets.length > 0,
        "The hub sees no credential in the stand-in's options, so it could not redact one. Name the option like " +
          "token, secret, password or apiKey, and give it 8 characters or more. If there is none, skip this check.",
      );
      const places = new Map<string, string>();
      const printed = await withConsoleKept(async () => {
        await t.standIn.addMalformed({ at: t.now - 60 * 60_000 });
        await t.addPages();
        // Some vendors quote the credential in their refusal. The next good poll wipes the error, so each is looked at.
        for (const status of [500, 401, undefined]) {
          t.relay.interference = status ? () => refusal(status, `Refused ${t.secrets.join(" and ")}`) : undefined;
          await t.poll();
          for (const [table, rows] of await everyRow(t.hub)) places.set(table, `${places.get(table)} ${rows}`);
        }
      });
      places.set("a page token, which is stored", JSON.stringify(t.pages.map((page) => page?.next)));
      places.set("the log", t.said.join("\n"));
      places.set("the console", printed);
      const leaks = [...places].filter(([, text]) => holdsSecret(t, text)).map(([place]) => place);
      ensure(
        leaks.length === 0,
        `A credential was found in ${leaks.join(" and ")}. Keep it out of next, ref.key, ref.memo and the console.`,
      );
    }),
};

function holdsSecret({ secrets }: Trial, text: string): boolean {
  return secrets.some((secret) =>
    [secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1)].some((form) => text.includes(form)),
  );
}

function everyRow({ db }: Hub): Promise<Map<string, string>> {
  return db.read(async (tx) => {
    const tables = new Map<string, string>();
    for (const name of new Set((await tx.introspection.getTables()).map((table) => table.name))) {
      const { rows } = await sql<object>`select * from ${sql.table(name)}`.execute(tx);
      tables.set(`the table ${name}`, rows.flatMap((row) => Object.values(row).map(String)).join("\n"));
    }
    return tables;
  });
}

/** What a connector prints lands in the hub's log without passing the redactor. */
async function withConsoleKept(work: () => Promise<void>): Promise<string> {
  const { log, info, warn, error, debug } = console;
  const originals = { log, info, warn, error, debug };
  const lines: string[] = [];
  for (const level of Object.keys(originals) as (keyof typeof originals)[]) {
    console[level] = (...parts: unknown[]) => void lines.push(format(...parts));
  }
  try {
    await work();
  } finally {
    Object.assign(console, originals);
  }
  return lines.join("\n");
}
