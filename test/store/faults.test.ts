import { once } from "node:events";
import { connect } from "node:net";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, it, onTestFinished } from "vitest";
import { HOUR } from "../../src/hub/time.ts";
import { CLI, newHome } from "../support/binary.ts";
import { filesIn } from "../support/files.ts";
import { controlledClock, startTestHub } from "../support/hub.ts";
import { times } from "../support/samples.ts";

/** Files reports on 16 connections until the hub is gone, and calls `act` at the 300th. Returns the acknowledged ids. */
async function underLoad(hub, act) {
  const acknowledged = [];
  const file = async () => {
    for (;;) if (acknowledged.push((await hub.report({ title: "Pay fails" })).id) === 300) act();
  };
  await Promise.allSettled(times(16, file));
  return acknowledged;
}

it("loses no acknowledged report to kill -9", async () => {
  const home = newHome();
  const hub = await home.serve();

  const acknowledged = await underLoad(hub, () => hub.child.kill("SIGKILL"));

  expect(acknowledged.length).toBeGreaterThanOrEqual(300);
  expect((await (await home.serve()).items()).map(({ id }) => id)).toEqual(expect.arrayContaining(acknowledged));
});

it("on SIGTERM answers all that it stored, ends its waiting calls, and exits with 0", async () => {
  const home = newHome();
  const hub = await home.serve();
  const waiting = hub.request("GET", "/changes?project=idle&after=0&wait=25");
  const body = JSON.stringify({ project: "shop", title: "Still being sent" });
  const slow = connect(new URL(hub.url).port, "127.0.0.1");
  slow.write(`POST /ingest HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${body.length}\r\n\r\n${body.slice(0, 5)}`);

  const acknowledged = await underLoad(hub, () => hub.child.kill("SIGTERM"));
  // As npm does, when it passes on a signal that the whole process group was sent.
  hub.child.kill("SIGTERM");
  slow.write(body.slice(5));

  expect(String(await once(slow, "data"))).toMatch(/^HTTP\/1.1 201/);
  expect((await waiting).status).toBe(200);
  expect((await hub.exited).code).toBe(0);
  expect((await home.json("list")).total).toBe(acknowledged.length + 1);
});

it.skipIf(process.platform === "win32")(
  "answers 503 on a full disk, says so in /health, and leaves nothing half made",
  async () => {
    // A limit on file size fails writes as a full disk does, and needs no privileges.
    const home = newHome({ launcher: ["sh", "-c", 'ulimit -f 3000; exec "$@"', "sh", process.execPath, CLI] });
    const hub = await home.serve();
    const { id } = await hub.report({ title: "First" });

    const upload = await hub.request("POST", `/feedback/${id}/attachments`, { body: Buffer.alloc(5_000_000, 0xff) });
    expect(upload.status).toBe(503);
    expect(filesIn(home.folder).filter((path) => path.includes("blobs"))).toEqual([]);
    await hub.request("POST", `/feedback/${id}/attachments`, { body: "small" });
    expect((await hub.request("GET", "/health")).status).toBe(200);

    let [stored, reply] = [1, undefined];
    const batch = times(5, () => ({ project: "shop", title: "Filler", body: "x".repeat(9000) }));
    while ((reply = await hub.request("POST", "/ingest", { json: batch })).status === 201) stored += batch.length;

    expect(reply).toMatchObject({
      status: 503,
      headers: { "retry-after": "5" },
      body: { error: expect.stringContaining("disk") },
    });
    expect(await hub.request("GET", "/health")).toMatchObject({
      status: 503,
      body: { ok: false, error: expect.stringContaining("disk") },
    });
    expect(await hub.items()).toHaveLength(stored);
    expect((await hub.request("GET", "/feedback?limit=1")).body.total).toBe(stored);
  },
);

it("goes on reading while another process holds the write lock, and writes once it is free", async () => {
  const clock = controlledClock();
  const hub = await startTestHub({ clock });
  const { id } = await hub.report({ title: "First" });
  await hub.call("claim_feedback", { id, agent: "ada" });
  // A lapsed claim makes even a read want the lock.
  clock.advance(3 * HOUR);
  const other = new DatabaseSync(hub.database);
  onTestFinished(() => other.close());
  other.exec("BEGIN IMMEDIATE");

  let isWritten = false;
  const writing = hub.report({ title: "Second" }).finally(() => (isWritten = true));
  expect(await hub.items()).toHaveLength(1);
  expect((await hub.call("get_feedback", { id })).isError).toBe(false);
  expect(isWritten).toBe(false);

  other.exec("COMMIT");
  await writing;
  expect(await hub.items({ status: "open" })).toHaveLength(2);
});

it("keeps both fields when two processes link a change at once", async () => {
  const home = newHome();
  const [first, second] = await Promise.all([home.agent(), home.agent()]);
  const filed = await Promise.all(
    times(30, () => first.call("submit_feedback", { project: "shop", title: "Pay fails" })),
  );

  await Promise.all(
    filed.flatMap(({ data: { id } }) => [
      first.call("link_change", { id, commit: "abc" }),
      second.call("link_change", { id, branch: "fix" }),
    ]),
  );

  expect((await home.json("list")).items.map(({ links }) => links)).toEqual(
    times(30, () => ({ commit: "abc", branch: "fix" })),
  );
});
