import { hostname } from "node:os";
import { SourceError } from "loopback-hub";
import { describe, expect, it } from "vitest";
import { DAY, HOUR, MINUTE } from "../../src/hub/time.ts";
import { hubWithFeed, titles } from "./feed.ts";

const FIVE = ["a", "b", "c", "d", "e"];
const outage = () => new SourceError("Down.", { response: { status: 503, headers: {}, body: "" } });
const failAt = (page, error) => (window) => window.token === page && Promise.reject(error);

async function withFiveRecords(age = HOUR) {
  const made = await hubWithFeed();
  for (const title of FIVE) made.feed.add(title, made.clock() - age);
  return made;
}

/** Stalls the next read of this page until `release` is called. */
function stallAt(feed, page) {
  return new Promise((reached) => {
    feed.before = ({ token }) => {
      if (token !== page) return;
      feed.before = undefined;
      return new Promise((release) => reached({ release }));
    };
  });
}

describe("a poll", () => {
  it("reads back `since` at first, and then from an overlap before the last window's end", async () => {
    const { clock, feed, hub } = await hubWithFeed();
    const start = clock();
    await hub.poll();
    clock.advance(HOUR);
    await hub.poll();

    expect(feed.reads).toMatchObject([
      { from: start - 14 * DAY, to: start },
      { from: start - 10 * MINUTE, to: start + HOUR },
    ]);
  });

  it("keeps the pages before an outage, and resumes the same window at the next", async () => {
    const { clock, feed, hub } = await withFiveRecords();
    const to = clock();
    feed.before = failAt("2", outage());
    expect(await hub.poll()).toMatchObject({ ok: false, created: 2, error: "Down." });

    feed.before = undefined;
    clock.advance(HOUR);
    expect(await hub.poll()).toMatchObject({ ok: true, created: 3 });
    expect(feed.reads[2]).toMatchObject({ token: "2", to });
  });

  it("starts the window again when the vendor no longer takes the page token", async () => {
    const { feed, hub } = await withFiveRecords();
    feed.before = failAt("2", new SourceError("Expired.", { response: { status: 400, headers: {}, body: "" } }));
    await hub.poll();
    feed.before = undefined;
    await hub.poll();

    expect(feed.reads.map(({ token }) => token)).toEqual([undefined, "2", undefined, "2", "4"]);
    expect(await titles(hub)).toEqual(FIVE);
  });

  it("gives up on fresh page tokens that bring nothing, without moving the watermark", async () => {
    const { hub, health } = await hubWithFeed({ read: async (_c, _w, token) => ({ records: [], next: `${token}+` }) });

    expect((await hub.poll()).error).toContain("its pages never end");
    expect((await health()).streams[0].last_success_at).toBeUndefined();
  });

  it("pages through records that JSON cannot hold", async () => {
    const record = { title: "Big", at: Date.UTC(2026, 2, 1), id: 1n };
    const { hub } = await hubWithFeed({
      read: async (_c, _w, token) => ({ records: [record], next: token ? "" : "1" }),
    });

    expect(await hub.poll()).toMatchObject({ ok: true, records: 2, created: 1 });
  });
});

describe("a lease", () => {
  it("keeps a second runner off the stream, and tells one that was asked for why", async () => {
    const { feed, hub } = await withFiveRecords();
    const stalled = stallAt(feed, "2");
    const first = hub.poll();
    const { release } = await stalled;

    expect(await hub.poll("feed", { scheduled: true })).toMatchObject({ ok: true, records: 0 });
    expect((await hub.poll("feed", { patienceMs: 0 })).error).toContain("Another process is polling");
    expect(feed.reads).toHaveLength(2);
    release();
    expect(await first).toMatchObject({ ok: true, created: 5 });
  });

  it("passes to another runner when it runs out, and the first can then store nothing", async () => {
    const { clock, feed, hub } = await withFiveRecords();
    const stalled = stallAt(feed, "2");
    const first = hub.poll();
    const { release } = await stalled;
    clock.advance(7 * MINUTE);

    expect(await hub.poll("feed", { scheduled: true })).toMatchObject({ ok: true, created: 3 });
    release();
    expect(await first).toMatchObject({ ok: false, records: 2, error: expect.stringContaining("took it over") });
  });

  it.each([
    ["is waited for if another machine holds it", "elsewhere 1 x", 0],
    ["is taken at once from a dead hub that had this one's pid", `${hostname()} ${process.pid} x`, 1],
  ])("%s", async (_, lease_owner, reads) => {
    const { clock, feed, hub } = await hubWithFeed();
    await hub.poll();
    await hub.core.db.write((tx) =>
      tx
        .updateTable("cursors")
        .set({ lease_owner, lease_until: clock() + MINUTE })
        .execute(),
    );
    await hub.poll("feed", { scheduled: true });

    expect(feed.reads).toHaveLength(1 + reads);
  });
});

describe("a sweep", () => {
  it("finds a record that arrived days late, once it is due", async () => {
    const sweep = { everyMs: HOUR, depthMs: 7 * DAY };
    const { clock, feed, hub } = await hubWithFeed({ streams: () => [{ name: "main", sweep }] });
    await hub.poll();
    feed.add("From a phone", clock() - 3 * DAY);
    feed.add("Too old", clock() - 8 * DAY);

    clock.advance(59 * MINUTE);
    await hub.poll();
    expect(await titles(hub)).toEqual([]);
    clock.advance(MINUTE);
    await hub.poll();
    expect(await titles(hub)).toEqual(["From a phone"]);
    clock.advance(5 * MINUTE);
    await hub.poll();
    expect(feed.reads.filter(({ purpose }) => purpose === "sweep")).toHaveLength(1);
  });

  it("finds a late record that arrived just before an outage", async () => {
    const { clock, feed, hub } = await hubWithFeed({
      streams: () => [{ name: "main", sweep: { everyMs: HOUR, depthMs: 7 * DAY } }],
    });
    await hub.poll();
    feed.add("From a phone", clock() - 6 * DAY);

    clock.advance(3 * DAY);
    await hub.poll();

    expect(await titles(hub)).toEqual(["From a phone"]);
  });
});

describe("a backfill", () => {
  it("reports each page, and leaves the poll's cursor alone", async () => {
    const { clock, feed, hub } = await withFiveRecords(20 * DAY);
    await hub.poll();
    const polledTo = clock();
    clock.advance(HOUR);
    const progress = [];
    await hub.poll("feed", { backfillMs: 30 * DAY, onProgress: ({ records }) => progress.push(records) });
    await hub.poll();

    expect(progress).toEqual([2, 4, 5]);
    expect(feed.reads.at(-1)).toMatchObject({ purpose: "poll", from: polledTo - 10 * MINUTE });
  });

  it.each([
    ["resumes when it is asked for again", 30, "4"],
    ["starts afresh at another depth", 60, undefined],
  ])("%s", async (_, days, token) => {
    const { clock, feed, hub, health } = await withFiveRecords(20 * DAY);
    feed.before = failAt("4", outage());
    await hub.poll("feed", { backfillMs: 30 * DAY });
    expect((await health()).streams[0].backfilling_from).toBe("2026-01-31T09:00:00.000Z");

    feed.before = undefined;
    clock.advance(HOUR);
    await hub.poll("feed", { backfillMs: days * DAY });
    expect(feed.reads[3].token).toBe(token);
    expect(await titles(hub)).toEqual(FIVE);
    expect((await health()).streams[0].backfilling_from).toBeUndefined();
  });
});
