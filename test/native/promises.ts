import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { startTestHub } from "../support/hub.ts";
import type { useApp } from "./app.ts";
import { inTurn, startNetwork } from "./network.ts";

const PNG = Buffer.concat([
  Buffer.from("89504e470d0a1a0a", "hex"),
  Buffer.from(Array.from({ length: 256 }, (_, n) => n)),
]);
const AWKWARD = 'Zahlung schlägt fehl: 支付失败 🛒 "€5" \\n /';

const titles = (reports) => reports.map(({ title }) => title);
const statuses = (entries) => entries.map(({ status }) => status);
const waitingIn = (outbox) => readdirSync(outbox).filter((name) => name.endsWith(".json"));

async function screenshotsOf(hub, id) {
  const { attachments } = await hub.item(id);
  return Promise.all(attachments.map(async ({ url }) => (await hub.request("GET", url)).bytes));
}

async function onlyItem(hub) {
  const items = await hub.items();
  expect(items).toHaveLength(1);
  return hub.item(items[0].id);
}

/** The item that the app's caught error becomes. */
export async function reportedError({ launch }: ReturnType<typeof useApp>, message: string) {
  const hub = await startTestHub();
  const app = launch(hub.url);
  await app.capture(message);
  await app.flush();
  return onlyItem(hub);
}

/** What every native client promises. */
export function keepsEveryPromise({ launch, newOutbox }: ReturnType<typeof useApp>, source: RegExp) {
  async function setup(fault?) {
    const hub = await startTestHub();
    const network = await startNetwork(hub);
    if (fault) network.fault = fault;
    return { hub, network, app: launch(network.url) };
  }

  it("reports the title, screen, log tail, error, version, device and screenshot", async () => {
    const hub = await startTestHub();
    const app = launch(`${hub.url}/`);
    const lines = Array.from({ length: 60 }, (_, n) => `step ${n}`);
    for (const line of lines) await app.log(line);
    await app.report("Pay does nothing", { details: "Twice", screen: "Checkout", error: "Declined", screenshot: PNG });

    expect(await app.flush()).toBe(true);
    const item = await onlyItem(hub);
    expect(item).toMatchObject({
      ...{ project: "shop", title: "Pay does nothing", body: "Twice", route: "Checkout", reporter: "human" },
      ...{ release: "2.4.1+77", console: lines.slice(10), error: { message: "Declined" } },
      source: expect.stringMatching(source),
      device: expect.stringMatching(/x86_64|amd64|x64|aarch64|arm64/i),
      attachments: [{ name: "screenshot.png", mime: "image/png" }],
    });
    expect(item.extra).toEqual({});
    expect(await screenshotsOf(hub, item.id)).toEqual([PNG]);
    expect(app.problems()).toBe("");
  });

  it("keeps text in any script as it was written", async () => {
    const { hub, app } = await setup();
    await app.log(AWKWARD);
    await app.report(AWKWARD, { details: `${AWKWARD}\n\tשלום`, screen: "Кошик", error: AWKWARD });
    await app.flush();

    expect(await onlyItem(hub)).toMatchObject({
      ...{ title: AWKWARD, body: `${AWKWARD}\n\tשלום`, route: "Кошик" },
      ...{ console: [AWKWARD], error: { message: AWKWARD } },
    });
    expect(titles(await app.history())).toEqual([AWKWARD]);
  });

  it("counts a repeated error on one item, and gives each person's report its own", async () => {
    const { hub, app } = await setup();
    for (const order of [1041, 1042]) {
      await app.capture(`Order ${order} was declined`);
      await app.report("Pay does nothing", { error: `Order ${order} was declined` });
    }
    await app.flush();

    const items = (await hub.items()).map(({ reporter, occurrences }) => `${reporter} ${occurrences}`);
    expect(items.sort()).toEqual(["human 1", "human 1", "system 2"]);
  });

  it("retries unasked with one idempotency key, so that lost answers count nothing twice", async () => {
    const { hub, network, app } = await setup(inTurn("lose-answer", "lose-answer"));
    await app.capture("Declined");

    await expect.poll(async () => statuses(await app.history()), { timeout: 90_000 }).toEqual(["open"]);
    const keys = network.seen.filter(({ path }) => path === "/ingest").map(({ key }) => key);
    expect(keys).toEqual(Array(3).fill(expect.stringMatching(/.{16}/)));
    expect(new Set(keys).size).toBe(1);
    expect((await onlyItem(hub)).occurrences).toBe(1);
  });

  it.each([200, 400, 403, 429, 503])("keeps a report when something else answers %i", async (status) => {
    const { hub, network, app } = await setup(() => status);
    await app.report("Pay does nothing");
    expect(await app.flush()).toBe(false);

    network.fault = inTurn();
    expect(await app.flush()).toBe(true);
    expect(titles(await hub.items())).toEqual(["Pay does nothing"]);
  });

  it("sends a screenshot again when only its upload failed", async () => {
    const { hub, network, app } = await setup(({ path }) => (path.includes("/attachments") ? 503 : undefined));
    await app.report("Pay does nothing", { screenshot: PNG });
    expect(await app.flush()).toBe(false);

    network.fault = inTurn();
    expect(await app.flush()).toBe(true);
    const { id, occurrences } = await onlyItem(hub);
    expect([occurrences, await screenshotsOf(hub, id)]).toEqual([1, [PNG]]);
  });

  it("keeps reports through an outage and a restart, and sends them in order with their own time", async () => {
    const { hub, network, app } = await setup(() => "down");
    const before = Date.now();
    await app.report("First", { screenshot: PNG });
    await app.report("Second");
    expect(await app.flush()).toBe(false);
    expect(await app.history()).toMatchObject([
      { title: "Second", status: "waiting" },
      { title: "First", status: "waiting" },
    ]);
    await app.kill();
    const killed = Date.now();

    const mended = await startNetwork(hub);
    launch(mended.url, app.outbox);
    await expect.poll(() => waitingIn(app.outbox), { timeout: 90_000 }).toEqual([]);

    const sent = mended.seen.filter(({ path }) => path === "/ingest");
    expect(titles(sent.map(({ body }) => JSON.parse(body)))).toEqual(["First", "Second"]);
    expect(sent[0].key).toBe(network.seen[0].key);
    const first = (await hub.items()).find(({ title }) => title === "First");
    expect(Date.parse(first.occurred_at)).toSatisfy((time) => before <= time && time <= killed);
    expect(await screenshotsOf(hub, first.id)).toEqual([PNG]);
  });

  it("returns at once and goes on saving while the hub hangs, and lets the app quit", async () => {
    const { network, app } = await setup(() => "hang");
    await app.report("First");
    await expect.poll(() => network.seen).toHaveLength(1);
    await app.report("Second");

    await expect.poll(() => waitingIn(app.outbox)).toHaveLength(2);
    // Had either call waited for the network, the first request would have timed out by now and said so.
    expect(app.problems()).toBe("");
    expect(await app.quit()).toBe(0);
  });

  it("keeps only the newest 100 reports of a long outage", async () => {
    const { app } = await setup(() => "down");
    for (let n = 1; n <= 103; n++) await app.report(`Report ${n}`);

    expect(titles(await app.history())).toEqual(Array.from({ length: 100 }, (_, n) => `Report ${103 - n}`));
  });

  it("follows a report by its receipt, after a restart and without the hub's token", async () => {
    const hub = await startTestHub({ token: "only-for-the-team" });
    const first = launch(hub.url);
    await first.report("Pay does nothing");
    await first.flush();
    await first.kill();
    const { id } = await onlyItem(hub);
    await hub.request("POST", `/queue/${id}/comment`, { json: { author: "Zoë", body: `${AWKWARD}\nDone` } });
    await hub.setStatus(id, "fixed");

    const app = launch(hub.url, first.outbox);
    const [entry] = await app.history();
    expect(entry).toMatchObject({ title: "Pay does nothing", status: "fixed" });
    const progress = await app.progress(entry.receipt);
    expect(progress).toMatchObject({ id, status: "fixed" });
    expect(progress.comments).toContain(`Zoë: ${AWKWARD}\nDone`);
    expect(await app.progress("not a/receipt?")).toBeUndefined();
  });

  it("says that a status is unknown while the hub is unreachable", async () => {
    const { network, app } = await setup();
    await app.report("Pay does nothing");
    await app.flush();
    network.fault = () => "down";

    const [{ status, receipt }] = await app.history();
    expect([status, await app.progress(receipt)]).toEqual(["unknown", undefined]);
  });

  it("gives up on what the hub refuses, and sends what follows", async () => {
    const hub = await startTestHub();
    const outbox = newOutbox();
    mkdirSync(outbox);
    writeFileSync(join(outbox, "1000000000000-torn.json"), '{"project":"shop","title":"Half a rep');
    const app = launch(hub.url, outbox);
    await app.report("");
    await app.report("Pay does nothing");

    expect(await app.flush()).toBe(true);
    expect(statuses(await app.history())).toEqual(["open", "refused", "refused"]);
    await expect.poll(app.problems).toContain("Invalid feedback payload");
  });

  it("sends a report that holds too much, without the excess", async () => {
    const { hub, app } = await setup();
    // The first letter puts every even limit in the middle of a surrogate pair.
    const flood = `界${"🛒".repeat(600_000)}`;
    await app.log(flood);
    await app.report("Too much", { details: flood, error: flood, screenshot: Buffer.alloc(10 * 1024 * 1024 + 1, 255) });

    expect(await app.flush()).toBe(true);
    expect(await onlyItem(hub)).toMatchObject({ title: "Too much", attachments: [] });
    await expect.poll(app.problems).toContain("over 10 MB");
  });

  it("still sends a report that it cannot save", async () => {
    const hub = await startTestHub();
    const notAFolder = newOutbox();
    writeFileSync(notAFolder, "");
    const app = launch(hub.url, notAFolder);
    await app.report("Pay does nothing");

    await expect.poll(async () => titles(await hub.items())).toEqual(["Pay does nothing"]);
    await expect.poll(app.problems).toContain("could not be kept on disk");
    expect([await app.history(), await app.quit()]).toEqual([[], 0]);
  });

  it("does not throw for an address that is no URL", async () => {
    const app = launch("not a hub");
    await app.report("Pay does nothing");

    expect([await app.flush(), await app.progress("any"), await app.quit()]).toEqual([false, undefined, 0]);
    expect(app.problems()).toContain("The hub at not a hub cannot be reached");
  });
}
