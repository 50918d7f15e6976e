import { dirname, join } from "node:path";
import { GroupCommit } from "./intake/group-commit.ts";
import type { Arrival } from "./intake/prepare.ts";
import { type Recorded, record } from "./intake/record.ts";
import { createRedactor, type RedactionSettings, type Redactor } from "./redact/redactor.ts";
import { DEFAULT_POLICY, type Policy } from "./rules/policy.ts";
import { Blobs } from "./store/blobs.ts";
import type { Database } from "./store/database.ts";
import { openSqlite } from "./store/sqlite/open.ts";
import type { Clock } from "./time.ts";

/** What every operation on the queue needs. The operations themselves are in `intake/` and `queue/`. */
export interface Hub {
  db: Database;
  blobs: Blobs;
  clock: Clock;
  redactor: Redactor;
  policy: Policy;
  arrivals: GroupCommit<Arrival, Recorded>;
}

export interface HubSettings {
  database: string;
  clock?: Clock;
  redaction?: RedactionSettings;
  policy?: Policy;
}

export async function openHub(settings: HubSettings): Promise<Hub> {
  const { database, clock = Date.now, redaction, policy = DEFAULT_POLICY } = settings;
  const db = await openSqlite(database, clock());
  return {
    db,
    blobs: new Blobs(join(dirname(database), "blobs")),
    clock,
    redactor: createRedactor(redaction),
    policy,
    arrivals: new GroupCommit((arrivals) => db.write((tx) => record(tx, arrivals, policy, clock()))),
  };
}

/** Finishes every write that was accepted, then closes the database. */
export async function closeHub(hub: Hub): Promise<void> {
  await hub.arrivals.idle();
  await hub.db.close();
}
