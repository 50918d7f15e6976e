import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { MINUTE } from "../../src/hub/time.ts";
import { newHome } from "../support/binary.ts";
import { filesIn, onDisk } from "../support/files.ts";
import { controlledClock, startTestHub } from "../support/hub.ts";
import { crash, PNG } from "../support/samples.ts";
import { startSentry } from "../support/sentry/stand-in.ts";

async function withSentry(config = {}) {
  const clock = controlledClock();
  const sentry = await startSentry({ now: clock });
  onTestFinished(() => sentry.close());
  const hub = await startTestHub({
    clock,
    config: { ...config, sources: { prod: { connector: "sentry", project: "shop", options: sentry.options } } },
  });
  const poll = () => clock.advance(MINUTE) && hub.poll();
  return { hub, sentry, poll };
}

it("lets no secret reach the disk, whichever way it comes in", async () => {
  const { hub, sentry, poll } = await withSentry({
    redact: { patterns: ["ACME-\\d+", "\\d{4}-\\d\\d"], emails: true },
  });
  const leak = (way) => `https://example.com/?access_token=hush-${way}&page=2`;

  const { id, receipt } = await hub.report({
    title: leak("title"),
    body: `ACME-777 ann@hush.example ${sentry.options.token}`,
    cookie: "hush-key",
    occurred_at: "2026-03-01T00:00:00Z",
  });
  await hub.call("submit_feedback", {
    project: "shop",
    title: "a",
    error: { stack: `Error: ${leak("stack")}\n    at a (/a.js:1:1)` },
  });
  await hub.call("add_comment", { id, author: "ada", body: leak("comment") });
  await hub.call("update_feedback", { id, body: leak("edit") });
  await hub.call("link_change", { id, repo: "https://ada:hush-link@example.com/shop.git" });
  await hub.setStatus(id, "fixed", leak("note"));
  await hub.request("POST", `/receipts/${receipt}/verdict`, { json: { fixed: false, note: leak("verdict") } });
  await hub.request("POST", `/receipts/${receipt}/attachments?name=app.log`, { body: leak("log") });
  for (const [encoding, charset] of [
    ["latin1", "latin1"],
    ["utf16le", "utf-16"],
  ]) {
    const headers = { "content-type": `text/plain; charset=${charset}` };
    const { body } = await hub.request("POST", `/feedback/${id}/attachments`, {
      body: Buffer.from(`café ${leak("log")}`, encoding),
      headers,
    });
    expect((await hub.request("GET", body.item.attachments.at(-1).url)).bytes.toString(encoding)).toMatch(
      /^café .*=\[redacted\]&page=2$/,
    );
  }
  sentry.record({ error: `FetchError: ${leak("poll")}` });
  await poll();

  expect(await hub.items()).toHaveLength(3);
  expect((await hub.item(id)).first_seen_at).toBe("2026-03-01T00:00:00.000Z");
  expect(onDisk(hub.folder)).toContain("page=2");
  expect(onDisk(hub.folder).match(/hush[-.].{0,10}|ACME-777|sntryu_5e/gi)).toBeNull();
});

it("erases an item, its duplicates and its files from the disk, and no poll brings it back", async () => {
  const { hub, sentry, poll } = await withSentry();
  sentry.record({ error: "TypeError: zanzibar" });
  await poll();
  const [{ id }] = await hub.items();
  const duplicate = await hub.report({ title: "zanzibar again" });
  await hub.call("update_feedback", { id: duplicate.id, duplicate_of: id });
  await hub.call("add_comment", { id, author: "ada", body: "zanzibar" });
  const { path } = (await hub.request("POST", `/feedback/${id}/attachments`, { body: PNG })).body.item.attachments[0];

  expect((await hub.request("DELETE", `/feedback/${id}`)).body).toEqual({ ok: true });
  expect(onDisk(hub.folder)).not.toContain("zanzibar");
  expect(existsSync(dirname(path))).toBe(false);
  sentry.record({ error: "TypeError: zanzibar" });
  await poll();
  await hub.poll("prod", { backfillMs: 60 * MINUTE });
  expect(await hub.items()).toEqual([]);
  expect((await hub.call("get_stats")).data.total).toBe(0);
});

it("does not let a report address a poller's item by claiming its source", async () => {
  const { hub, sentry, poll } = await withSentry();
  const key = sentry.record({ error: "TypeError: no card" });
  await poll();
  const [polled] = await hub.items();

  const posing = await hub.report(
    crash({
      source: "sentry",
      fingerprint: key,
      event_id: key,
      ref: { key },
      refs: [{ source: "sentry", key }],
      origin: "source prod",
    }),
  );

  expect(posing.id).not.toBe(polled.id);
  expect((await hub.item(posing.id)).origin).toBe("POST /ingest from 127.0.0.1");
  expect(await hub.item(polled.id)).toMatchObject({ origin: "source prod", occurrences: 1 });
});

it.skipIf(process.platform === "win32")("keeps its files private to the user", async () => {
  const home = newHome();
  const hub = await home.serve();
  const { id } = await hub.report({ title: "a" });
  const { url } = (await hub.request("POST", `/feedback/${id}/attachments`, { body: PNG })).body.item.attachments[0];

  expect((await hub.request("GET", url)).bytes).toEqual(PNG);
  expect(filesIn(home.folder)).toHaveLength(4);
  for (const path of [home.folder, ...filesIn(home.folder)]) expect(statSync(path).mode & 0o077, path).toBe(0);
});
