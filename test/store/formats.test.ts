import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, it } from "vitest";
import { newHome } from "../support/binary.ts";
import { controlledClock, startTestHub, temporaryFolder } from "../support/hub.ts";
import { crash, PNG, times } from "../support/samples.ts";
import { hasSharedFixtures, sharedFixture } from "../support/shared.ts";

function query(path, sql) {
  const database = new DatabaseSync(path);
  const rows = database.prepare(sql).all();
  database.close();
  return rows;
}

/** An early file of the original: no `extra_json`, no attachments, and its rows still only in the log. */
function writeOriginal(folder, count) {
  const scratch = join(temporaryFolder(), "loopback.db");
  const database = new DatabaseSync(scratch);
  database.exec(`pragma journal_mode = wal;
    create table feedback (id text primary key, project, created_at, updated_at, source, reporter, type, severity, title, body, route, url,
      dom_selector, screenshot_path, replay_url, console_json, network_json, repro_json, status, assignee_agent, resolution, links_json);
    create table comments (id integer primary key autoincrement, feedback_id references feedback (id), created_at, author, body);`);
  const at = "2026-01-05T10:00:00.000Z";
  for (const id of times(count, (place) => `fb_old_${place}`)) {
    database.exec(`insert into feedback values ('${id}', 'Shop', '${at}', '${at}', 'widget', 'human', 'ui', 'p1', 'Pay fails', 'Twice', '/cart',
        null, null, null, null, '["boom"]', '[]', '[]', 'open', 'ada', null, '{"commit":"abc"}');
      insert into comments (feedback_id, created_at, author, body) values ('${id}', '${at}', 'ada', '[claimed by ada]')`);
  }
  mkdirSync(folder, { recursive: true });
  for (const suffix of ["", "-wal"]) cpSync(scratch + suffix, join(folder, `loopback.db${suffix}`));
  database.close();
}

it.skipIf(!hasSharedFixtures)("opens a database that the original Loopback wrote, whole", async () => {
  const folder = temporaryFolder();
  cpSync(sharedFixture("original-loopback"), folder, { recursive: true });
  const [rows, comments, files] = ["feedback", "comments", "attachments"].map((table) =>
    query(join(folder, "loopback.db"), `select * from ${table}`),
  );

  const hub = await startTestHub({ folder });

  expect(await hub.items()).toHaveLength(12);
  for (const { console_json, network_json, repro_json, links_json, extra_json, ...columns } of rows) {
    const own = (table) => table.filter(({ feedback_id }) => feedback_id === columns.id);
    const [console, network, repro_steps, links, extra] = [
      console_json,
      network_json,
      repro_json,
      links_json,
      extra_json,
    ].map((json) => JSON.parse(json));
    const item = await hub.item(columns.id);
    expect(item).toMatchObject({
      ...Object.fromEntries(Object.entries(columns).filter(([, value]) => value !== null)),
      console,
      network,
      repro_steps,
      links,
      extra,
    });
    expect(item.comments).toMatchObject(
      own(comments).map(({ id, created_at, author, body }) => ({ id, created_at, author, body })),
    );
    expect(item.attachments).toMatchObject(
      own(files).map(({ id, name, mime, size, intent }) => ({ id, name, mime, size, intent })),
    );
    for (const { id, file } of own(files)) {
      expect((await hub.request("GET", `/blob/${item.id}/${id}`)).bytes).toEqual(
        readFileSync(join(folder, "blobs", item.id, file)),
      );
    }
    expect((await hub.call("get_feedback", { id: item.id })).isError).toBe(false);
  }
});

it("backs an original database up and migrates it once, however many processes start on it", async () => {
  const home = newHome();
  writeOriginal(home.folder, 20);

  const pages = await Promise.all(times(4, () => home.json("list", "shop", "--query", "twice")));

  expect(pages.map(({ total }) => total)).toEqual([20, 20, 20, 20]);
  const backups = readdirSync(home.folder).filter((name) => name.endsWith(".bak"));
  expect(backups).toHaveLength(1);
  expect(query(join(home.folder, backups[0]), "select * from feedback")).toHaveLength(20);
  // The original never freed a reopened item.
  const { data } = await (await home.agent()).call("claim_feedback", { id: "fb_old_0", agent: "bob" });
  expect(data).toMatchObject({
    console: ["boom"],
    links: { commit: "abc" },
    comments: [{ body: "[claimed by ada]" }, { body: "[claimed by bob]" }],
  });
});

it.each([
  ["a newer hub's database", (path) => query(path, "pragma user_version = 99"), /newer loopback-hub.*Upgrade/],
  ["another program's database", (path) => query(path, "create table songs (name)"), /another program/],
  [
    "a file that is no database",
    (path) => writeFileSync(path, "not a database, only some words ".repeat(9)),
    /not a database.*--db/,
  ],
])("refuses %s, and leaves it as it was", async (_name, make, message) => {
  const home = newHome();
  const path = join(home.home, "other.db");
  make(path);
  const before = readFileSync(path);

  expect(await home.run("list", "--db", path)).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
  expect(readFileSync(path)).toEqual(before);
});

// These files were written by the first format's own code, and must never be regenerated.
it.each(["database", "archive"])("opens a %s of format 1, whole", async (kind) => {
  const samples = new URL("samples/format-1/", import.meta.url);
  const [home, folder] = [newHome(), temporaryFolder()];
  if (kind === "database") cpSync(new URL("home", samples), folder, { recursive: true });
  else await home.json("import", fileURLToPath(new URL("queue.jsonl", samples)), "--db", join(folder, "loopback.db"));
  const { items, receipt, savedAt } = JSON.parse(readFileSync(new URL("expected.json", samples), "utf8"));

  const hub = await startTestHub({ folder, clock: controlledClock(savedAt) });

  expect(await hub.items()).toHaveLength(items.length);
  for (const item of items) expect(await hub.item(item.id)).toMatchObject(item);
  const [attachment] = items.flatMap(({ attachments }) => attachments);
  expect((await hub.request("GET", attachment.url)).bytes).toEqual(PNG);
  expect((await hub.request("GET", `/receipts/${receipt}`)).status).toBe(200);
  expect(await hub.items({ query: "结账页面" })).toHaveLength(1);
  expect((await hub.report(crash({ event_id: "e1" }))).item).toMatchObject({ status: "fixed", occurrences: 2 });
});

it("leaves the whole queue in one file when it stops", async () => {
  const home = newHome();
  const hub = await home.serve();
  const { id } = await hub.report({ title: "Pay fails" });
  hub.child.kill();
  await hub.exited;

  const copy = join(home.home, "copy.db");
  cpSync(join(home.home, ".loopback/loopback.db"), copy);

  expect(await home.json("list", "--db", copy)).toMatchObject({ items: [{ id }] });
});
