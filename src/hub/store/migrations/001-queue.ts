import { randomBytes } from "node:crypto";
import type { CreateTableBuilder } from "kysely";
import type { SchemaDialect } from "../database.ts";
import type { Tx } from "../tables.ts";

/** Column names by type, separated by spaces. A trailing `?` allows null. */
interface TableLayout {
  serial?: string;
  text?: string;
  bigint?: string;
  key?: string;
}

const TABLES: Record<string, TableLayout> = {
  items: {
    text: `id project title type severity status source reporter origin route? dom_selector? assignee_agent? claim_id?
      claim_process? claim_token? links fixed_in? verified_by? duplicate_of?`,
    bigint: `created_at updated_at first_seen_at last_seen_at occurrences users claim_expires_at? closed_at? deployed_at?
      regressions severity_locked escalated_at? reach_mark reach_marked_at`,
    key: "id",
  },
  item_texts: { serial: "id", text: "item_id edited_body? searchable" },
  item_counts: { text: "project status", bigint: "items revision", key: "project status" },
  refs: {
    serial: "id",
    text: "instance key source stream? item_id? home_item_id? signature? url? label? memo? state mirrored?",
    bigint: "erased total? sightings users first_seen_at last_seen_at looked_up_at unmuted_at",
  },
  ref_users: { bigint: "ref_id", text: "user_hash", key: "ref_id user_hash" },
  occurrences: { bigint: "ref_id occurred_at count pinned", text: "sighting evidence?", key: "ref_id sighting" },
  tallies: { bigint: "ref_id hour count", text: "release environment", key: "ref_id hour release environment" },
  clues: { text: "item_id kind value", bigint: "at", key: "item_id kind value at" },
  events: { serial: "id", bigint: "at", text: "item_id kind role? author token? body data?" },
  attachments: { bigint: "created_at size", text: "id item_id name mime intent target_path? file digest?", key: "id" },
  questions: {
    serial: "number",
    text: "id wording state item_id? project_directory? project? author? prompt options answered_by? feedback? images?",
    bigint: "created_at closed_at? collected_at?",
  },
  releases: { text: "project instance version commit_sha?", bigint: "first_seen_at", key: "project instance version" },
  traffic: {
    text: "project instance release environment",
    bigint: "hour count",
    key: "instance hour project release environment",
  },
  sources: {
    text: "name project settings error?",
    bigint: "interval_ms registered_at last_success_at? failures paused retry_at?",
    key: "name",
  },
  cursors: {
    text: "source stream purpose page_token? lease_owner?",
    bigint: "watermark? earliest? window_from? window_to? lease_until? last_success_at? records",
    key: "source stream purpose",
  },
  quarantine: { text: "source stream digest reason record", bigint: "at", key: "source digest" },
  subscriptions: { text: "topic destination", key: "topic destination" },
  outbox: { serial: "id", text: "destination subject payload error?", bigint: "created_at due_at attempts" },
  project_keys: { serial: "number", text: "project secret" },
  tokens: { text: "name hash role project?", bigint: "created_at", key: "name" },
  secrets: { text: "name value", key: "name" },
};

interface IndexLayout {
  on: string;
  columns: string[];
  unique?: boolean;
  /** Only rows in which this column is set are indexed. */
  whereSet?: string;
}

const PRIORITY = ["severity", "last_seen_at desc", "id desc"];

const INDEXES: Record<string, IndexLayout> = {
  items_by_priority: { on: "items", columns: ["project", "status", ...PRIORITY] },
  items_by_route: { on: "items", columns: ["project", "route", ...PRIORITY, "status"], whereSet: "route" },
  items_by_lease: { on: "items", columns: ["claim_expires_at"], whereSet: "claim_expires_at" },
  items_by_survivor: { on: "items", columns: ["duplicate_of"], whereSet: "duplicate_of" },
  item_texts_by_item: { on: "item_texts", columns: ["item_id"], unique: true },
  refs_by_key: { on: "refs", columns: ["instance", "key"], unique: true },
  refs_by_item: { on: "refs", columns: ["item_id"] },
  refs_by_signature: { on: "refs", columns: ["signature", "instance"], whereSet: "signature" },
  occurrences_with_evidence: { on: "occurrences", columns: ["ref_id", "occurred_at"], whereSet: "evidence" },
  clues_by_value: { on: "clues", columns: ["value", "at"] },
  events_by_item: { on: "events", columns: ["item_id", "id"] },
  attachments_by_item: { on: "attachments", columns: ["item_id"] },
  questions_by_id: { on: "questions", columns: ["id"], unique: true },
  questions_by_wording: { on: "questions", columns: ["wording"] },
  questions_by_state: { on: "questions", columns: ["state", "closed_at"] },
  questions_by_item: { on: "questions", columns: ["item_id"], whereSet: "item_id" },
  outbox_by_subject: { on: "outbox", columns: ["destination", "subject", "id"] },
  tokens_by_hash: { on: "tokens", columns: ["hash"], unique: true },
  project_keys_by_project: { on: "project_keys", columns: ["project"], unique: true },
  project_keys_by_secret: { on: "project_keys", columns: ["secret"], unique: true },
};

export async function createQueue(tx: Tx, dialect: SchemaDialect): Promise<void> {
  for (const [name, layout] of Object.entries(TABLES)) await createTable(tx, dialect, name, layout);
  for (const [name, layout] of Object.entries(INDEXES)) await createIndex(tx, name, layout);
  await dialect.createOwnTables(tx);
  await tx
    .insertInto("secrets")
    .values({ name: "receipts", value: randomBytes(32).toString("hex") })
    .execute();
}

async function createTable(tx: Tx, dialect: SchemaDialect, name: string, layout: TableLayout): Promise<void> {
  let table: CreateTableBuilder<string, string> = tx.schema.createTable(name);
  if (layout.serial) table = table.addColumn(layout.serial, ...dialect.serial);
  for (const type of ["bigint", "text"] as const) {
    for (const column of layout[type]?.split(/\s+/) ?? []) {
      table = table.addColumn(column.replace("?", ""), type === "text" ? dialect.text : type, (built) =>
        column.endsWith("?") ? built : built.notNull(),
      );
    }
  }
  if (layout.key) table = table.addPrimaryKeyConstraint(`${name}_key`, layout.key.split(" "));
  await table.execute();
}

async function createIndex(tx: Tx, name: string, { on, columns, unique, whereSet }: IndexLayout): Promise<void> {
  let index = tx.schema.createIndex(name).on(on).columns(columns);
  if (unique) index = index.unique();
  if (whereSet) index = index.where(whereSet, "is not", null);
  await index.execute();
}
