import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { trafficOf } from "../../src/hub/store/tallies.ts";
import { startTestHub } from "../support/hub.ts";

/** The SDK patches its whole process, so each app gets one of its own. */
function runApp(options, script) {
  const app = `
    import * as Sentry from "@sentry/node";
    Sentry.init({ release: "shop@1.4.0", environment: "production", ...${JSON.stringify(options)} });
    ${script}
    await Sentry.flush(60_000);`;
  return promisify(execFile)(process.execPath, ["--input-type=module", "--eval", app], { env: {} });
}

describe("the real @sentry/node", () => {
  it("fills the queue with errors, messages, feedback and attachments, even in token mode", async () => {
    const hub = await startTestHub({ token: "a-token-that-the-sdk-does-not-have" });
    await runApp(
      { dsn: (await hub.keys()).sentry_dsn },
      `function charge(order) { throw new Error("pay failed", { cause: new TypeError("no card on " + order) }); }
       Sentry.addBreadcrumb({ type: "http", data: { method: "POST", url: "https://pay.example/v1", status_code: 502 } });
       for (const order of [1041, 1042]) try { charge(order); } catch (error) { Sentry.captureException(error); }
       // Above 32 KiB the SDK compresses.
       Sentry.captureEvent({ message: "queue is deep", level: "warning", extra: { padding: "x ".repeat(40_000) } });
       const attachments = [{ filename: "state.bin", data: new Uint8Array([0, 10, 255, 10]) }];
       Sentry.captureFeedback({ message: "Pay does nothing" }, { attachments });`,
    );

    const items = await Promise.all((await hub.items()).map(({ id }) => hub.item(id)));
    expect(items.sort((a, b) => a.title.localeCompare(b.title))).toMatchObject([
      {
        source: "sentry",
        project: "shop",
        occurrences: 2,
        release: "shop@1.4.0",
        error: { type: "Error", causes: [{ type: "TypeError", message: expect.stringMatching(/^no card on 104/) }] },
        network: [{ url: "https://pay.example/v1", status: 502 }],
      },
      { title: "Pay does nothing", reporter: "human", attachments: [{ name: "state.bin", size: 4 }] },
      { title: "queue is deep", severity: "p3" },
    ]);
  });

  it("reports a crash of the process", async () => {
    const hub = await startTestHub();
    const crash = 'setTimeout(() => { throw new RangeError("out of stock"); });';
    await expect(runApp({ dsn: (await hub.keys()).sentry_dsn, shutdownTimeout: 60_000 }, crash)).rejects.toThrow();

    expect(await hub.items()).toMatchObject([{ title: "RangeError: out of stock", severity: "p1" }]);
  });

  it.each([
    ["tunnel", (keys, url) => ({ tunnel: keys.sentry_tunnel, dsn: `${url.replace("//", "//another@")}/99` })],
    ["spotlight, with no DSN", (keys) => ({ spotlight: keys.sentry_spotlight })],
  ])("reports through %s", async (_, optionsFor) => {
    const hub = await startTestHub();
    await runApp(optionsFor(await hub.keys(), hub.url), 'Sentry.captureException(new Error("no card"));');

    await expect.poll(() => hub.items()).toMatchObject([{ title: "Error: no card", project: "shop" }]);
  });

  it.each([
    ["a session", "Sentry.startSession(); Sentry.endSession();"],
    ["a trace", 'Sentry.startSpan({ name: "GET /" }, () => Sentry.startSpan({ name: "query" }, () => {}));'],
  ])("counts %s as traffic and files nothing", async (_, script) => {
    const hub = await startTestHub();
    await runApp({ dsn: (await hub.keys()).sentry_dsn, tracesSampleRate: 1, defaultIntegrations: false }, script);

    expect(await hub.items()).toEqual([]);
    expect(await hub.core.db.read((tx) => trafficOf(tx, ["sentry-sdk/shop"], 0))).toMatchObject([
      { release: "shop@1.4.0", environment: "production", count: 1 },
    ]);
  });
});

describe("other SDKs' requests", () => {
  const envelope = Buffer.from('{}\n{"type":"event"}\n{"message":"no card"}');

  async function setup() {
    const hub = await startTestHub();
    const { username, pathname } = new URL((await hub.keys()).sentry_dsn);
    const auth = { "x-sentry-auth": `Sentry sentry_key=${username}, sentry_version=7` };
    const post = (endpoint, body, headers = {}) =>
      hub.request("POST", `/api${pathname}/${endpoint}/`, { body, headers: { ...auth, ...headers } });
    return { hub, post };
  }

  it.each([
    [{ "content-encoding": "gzip", "content-type": "application/x-sentry-envelope" }, gzipSync(envelope)],
    [{ "content-encoding": "br" }, brotliCompressSync(envelope)],
    [{ "content-encoding": "deflate" }, deflateSync(envelope)],
    [{ "content-type": "text/plain;charset=UTF-8", origin: "http://localhost:5173" }, envelope],
    [{ "content-type": "application/x-www-form-urlencoded" }, envelope],
    [{ "content-type": "application/json" }, envelope],
  ])("are read with %j", async (headers, body) => {
    const { hub, post } = await setup();

    expect((await post("envelope", body, headers)).status).toBe(200);
    expect(await hub.items()).toMatchObject([{ title: "no card" }]);
  });

  it("are read at the store endpoint", async () => {
    const { hub, post } = await setup();

    expect((await post("store", '{"event_id":"ab12","message":"no card"}')).body).toEqual({ id: "ab12" });
    expect(await hub.items()).toMatchObject([{ title: "no card" }]);
  });

  it.each([
    ["no key", envelope, { "x-sentry-auth": "" }, 401],
    ["another hub's key", envelope, { "x-sentry-auth": `Sentry sentry_key=${"0".repeat(32)}` }, 401],
    ["a cut-off body", envelope.subarray(0, -3), {}, 400],
    ["no body", undefined, {}, 400],
  ])("store nothing with %s", async (_, body, headers, status) => {
    const { hub, post } = await setup();

    expect((await post("envelope", body, headers)).status).toBe(status);
    expect(await hub.items()).toEqual([]);
  });
});
