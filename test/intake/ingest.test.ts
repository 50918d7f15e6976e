import { statSync } from "node:fs";
import { Readable } from "node:stream";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { controlledClock, startTestHub } from "../support/hub.ts";
import { crash, times } from "../support/samples.ts";

const MB = 1024 * 1024;
const post = (hub, options) => hub.request("POST", "/ingest", options);

describe("as serialisers write it", () => {
  it.each([
    [
      "nested keys in any case",
      { Network: [{ URL: "/a", StatusCode: "404" }] },
      { network: [{ url: "/a", status: 404 }] },
    ],
    [
      "keys inside extra as they are",
      { Extra: { UserName: "a", __proto__x: 1 } },
      { extra: { UserName: "a", __proto__x: 1 } },
    ],
    [
      "an unknown key that extra already has",
      { plan: "pro", extra: { plan: "free" } },
      { extra: { plan: "free", plan_: "pro" } },
    ],
    ["two spellings of one field", { body: "one", description: "two" }, { body: "one", extra: { description: "two" } }],
    ["a blank body beside a description", { body: "", description: "two" }, { body: "two" }],
    ["an unknown key deep inside", { network: [{ url: "/a", retries: 2 }] }, { extra: { "network.0.retries": 2 } }],
    [
      "a value that fits nothing",
      { network: [{ url: "/a", status: "bad" }] },
      { extra: { unparsed: { "network.0.status": "bad" } } },
    ],
    ["extra that is not an object", { extra: [1] }, { extra: { unparsed: { extra: [1] } } }],
    ["numbers where text belongs", { title: 404, release: 2.5 }, { title: "404", release: "2.5" }],
    ["nulls in a list", { console: ["a", null, 3] }, { console: ["a", "3"] }],
    [
      "an error as bare text",
      { title: null, error: "Disk full" },
      { title: "Disk full", error: { message: "Disk full" } },
    ],
    [
      "a .NET exception",
      { Exception: { ClassName: "IOException", Message: "m", InnerException: { Message: "root" } } },
      { error: { type: "IOException", causes: [{ message: "root" }] } },
    ],
    [
      "a stack beside the title",
      { stackTrace: "Error: x\n    at pay (/app/a.js:3:4)" },
      { error: { frames: [{ function: "pay", line: 3 }] } },
    ],
    [
      "a JVM stack as frames",
      { error: { stackTrace: [{ className: "Cart", methodName: "pay", lineNumber: 3 }] } },
      { error: { frames: [{ module: "Cart", function: "pay", line: 3 }] } },
    ],
    [
      "causes inside causes",
      { error: { message: "a", cause: { message: "b", cause: { message: "c" } } } },
      { error: { causes: [{ message: "b" }, { message: "c" }] } },
    ],
    [
      "a whole log in one entry",
      { console: [times(900, String).join("\n")] },
      { console: times(50, (line) => String(850 + line)) },
    ],
    [
      "far too many unfit entries",
      { network: times(100_000, () => 1) },
      { extra: { unparsed: expect.not.objectContaining({ "network.0": 1 }) } },
    ],
    [
      "a very long traceback",
      {
        title: null,
        stack: `Traceback (most recent call last):\n${'  File "a.py", line 1, in f\n    f()\n'.repeat(4000)}RecursionError: too deep`,
      },
      { title: "RecursionError: too deep", error: { stack: expect.stringMatching(/too deep$/) } },
    ],
    [
      ".NET and Kotlin pairs, without their secrets",
      { extra: { a: { Key: "Cookie", Value: "sid=1" }, b: { first: "password", second: "hush" } } },
      { extra: { a: { Value: "[redacted]" }, b: { second: "[redacted]" } } },
    ],
    ["a title of several lines", { title: " One\r\ntwo " }, { title: "One two" }],
    ["a source with spaces", { source: " iOS App" }, { source: "ios-app" }],
    ["half a surrogate pair", { title: "a\ud83d" }, { title: "a\ufffd" }],
  ])("reads %s", async (_name, sent, stored) => {
    const hub = await startTestHub();
    expect(await hub.item((await hub.report({ title: "Save fails", ...sent })).id)).toMatchObject(stored);
  });

  it.each([
    "2026-03-01T12:00:00Z",
    "2026-03-01T13:00:00.0000000+01:00",
    "2026-03-01 04:00:00 -0800",
    "2026-03-01T13:00+01:00[Europe/Paris]",
    "Sun, 01 Mar 2026 12:00:00 GMT",
    "/Date(1772366400000)/",
    1772366400,
    1772366400000,
    794059200,
    "639079632000000000",
  ])("reads the time %s", async (occurred_at) => {
    const hub = await startTestHub({ clock: controlledClock() });
    expect(await hub.report({ title: "a", occurred_at })).toMatchObject({
      warnings: [],
      item: { first_seen_at: "2026-03-01T12:00:00.000Z" },
    });
  });

  it.each([
    ["03/01/2026", "not understood", "2026-03-02T09:00:00.000Z"],
    ["2026-02-31T10:00:00Z", "not understood", "2026-03-02T09:00:00.000Z"],
    ["202603011200", "not understood", "2026-03-02T09:00:00.000Z"],
    ["2026-03-01T12:00:00", "no time zone", "2026-03-01T12:00:00.000Z"],
    ["2031-01-01T00:00:00Z", "future", "2026-03-02T09:00:00.000Z"],
  ])("warns about the time %s", async (occurred_at, warning, last_seen_at) => {
    const hub = await startTestHub({ clock: controlledClock() });
    expect(await hub.report({ title: "a", occurred_at })).toMatchObject({
      warnings: [expect.stringContaining(warning)],
      item: { last_seen_at },
    });
  });

  it("keeps every digit of an integer that a double cannot hold", async () => {
    const body =
      '{"project":"shop","title":"9007199254740993","extra":{"id":9007199254740993,"n":[-12345678901234567890,9007199254740991,0.12345678901234567890]}}';
    const { item } = (await post(await startTestHub(), { body })).body;

    expect(item.title).toBe("9007199254740993");
    expect(item.extra).toEqual({
      id: "9007199254740993",
      n: ["-12345678901234567890", 9007199254740991, 0.12345678901234568],
    });
  });

  it("takes __proto__ as a key like any other", async () => {
    const hub = await startTestHub();
    const { body } = await post(hub, {
      body: '{"project":"shop","title":"a","__proto__":{"severity":"p0"},"constructor":1}',
    });

    expect(body.item.severity).toBe("p2");
    expect(Object.keys((await hub.item(body.id)).extra)).toEqual(["__proto__", "constructor"]);
  });

  const json = JSON.stringify({ project: "shop", title: "Café" });
  it.each([
    ["chunked", () => ({ body: Readable.from([json.slice(0, 9), json.slice(9)]) })],
    ["gzipped", () => ({ body: gzipSync(json), headers: { "content-encoding": "gzip" } })],
    ["in brotli", () => ({ body: brotliCompressSync(json), headers: { "content-encoding": "br" } })],
    [
      "in declared UTF-16",
      () => ({ body: Buffer.from(json, "utf16le"), headers: { "content-type": "text/json; charset=utf-16" } }),
    ],
    ["under a broken content type", () => ({ body: json, headers: { "content-type": "json" } })],
    [
      "as a form",
      () => ({
        body: "project=shop&title=Caf%C3%A9",
        headers: { "content-type": "application/x-www-form-urlencoded" },
      }),
    ],
  ])("reads a body sent %s", async (_name, options) => {
    expect(await post(await startTestHub(), options())).toMatchObject({
      status: 201,
      body: { item: { title: "Café" } },
    });
  });
});

describe("over-long text", () => {
  it("is cut between characters, and named", async () => {
    const family = "👨‍👩‍👧";
    const { item, warnings } = await (await startTestHub()).report({ title: "a", body: family.repeat(2000) });

    expect(item.body.length).toBeLessThanOrEqual(10_000);
    expect(item.body.replaceAll(family, "")).toBe("…");
    expect(warnings).toEqual(["body was cut to 10000 characters."]);
  });

  it("keeps a log's newest lines and the first steps", async () => {
    const lines = times(80, String);
    const { item, warnings } = await (await startTestHub()).report({ title: "a", console: lines, repro_steps: lines });

    expect(item).toMatchObject({ console: lines.slice(30), repro_steps: lines.slice(0, 30) });
    expect(warnings).toHaveLength(2);
  });

  it("is redacted before it is cut, so that no part of a secret stays", async () => {
    const { item } = await (await startTestHub()).report({
      title: "a",
      url: `https://ann:${"s3cret".repeat(400)}@example.com/`,
    });
    expect(item.url).toBe("https://[redacted]@example.com/");
  });
});

describe("limits", () => {
  const report = (size) => ({ project: "shop", title: "a", extra: { padding: "x".repeat(size) } });

  it.each([
    ["a report over 2 MB", () => ({ json: report(2 * MB) }), 413, "2 MB"],
    ["a batch of 1,001", () => ({ json: times(1001, () => report(0)) }), 413, "1,000"],
    [
      "a batch that inflates past 10 MB",
      () => ({ body: gzipSync(Buffer.alloc(200 * MB, " ")), headers: { "content-encoding": "gzip" } }),
      413,
      "10 MB",
    ],
    ["nesting of 65", () => ({ body: `{"a":${"[".repeat(64)}${"]".repeat(64)}}` }), 400, "nested"],
    [
      "a body that is not what its encoding says",
      () => ({ body: "{}", headers: { "content-encoding": "zstd" } }),
      400,
      "zstd",
    ],
    [
      "a multipart form",
      () => ({ body: "--a\r\n", headers: { "content-type": "multipart/form-data; boundary=a" } }),
      400,
      "multipart",
    ],
    ["a project that is an object", () => ({ json: { project: { id: 1 }, title: "a" } }), 400, "project"],
    ["an empty body", () => ({}), 400, "no body"],
    ["an empty batch", () => ({ json: [] }), 400, "empty"],
    ["a bare string", () => ({ json: "help" }), 400, "object"],
    ["a project name over 100 characters", () => ({ json: { project: "p".repeat(101), title: "a" } }), 400, "project"],
  ])("refuses %s, in JSON that a page can read", async (_name, options, status, word) => {
    const hub = await startTestHub();
    const reply = await post(hub, options());

    expect(reply).toMatchObject({ status, body: { ok: false }, headers: { "access-control-allow-origin": "*" } });
    expect(JSON.stringify(reply.body)).toContain(word);
    expect(await hub.items()).toEqual([]);
  });

  it("takes what is just inside them", async () => {
    const hub = await startTestHub();
    const nested = `{"project":"shop","title":"${"[".repeat(99)}","extra":{"a":${"[".repeat(62)}${"]".repeat(62)}}}`;

    for (const options of [{ json: report(2 * MB - 100) }, { json: times(1000, () => report(0)) }, { body: nested }]) {
      expect((await post(hub, options)).status).toBe(201);
    }
  });
});

it("gives each report of a batch its own result", async () => {
  const hub = await startTestHub();
  const large = { project: "shop", title: "large", extra: { padding: "x".repeat(2 * MB) } };
  const { status, body } = await post(hub, {
    json: [
      { project: "shop", title: "a" },
      { title: "b" },
      null,
      large,
      { project: "shop", title: "c", severity: "?" },
    ],
  });

  expect(status).toBe(207);
  expect(body).toMatchObject({ ok: false, accepted: 2, rejected: 3 });
  expect(body.results).toMatchObject([
    { ok: true, warnings: [] },
    { ok: false, issues: [{ path: "project" }] },
    { ok: false },
    { ok: false, error: expect.stringContaining("2 MB") },
    { ok: true, warnings: [expect.stringContaining("severity")] },
  ]);
  expect((await hub.item(body.results[4].id)).title).toBe("c");
});

describe("retries", () => {
  it.each([
    ["a person's report with an Idempotency-Key", { title: "Pay fails" }, { "idempotency-key": "k1" }],
    ["a person's report with an event_id", { title: "Pay fails", event_id: "e1" }, {}],
    ["a crash with an Idempotency-Key", crash(), { "idempotency-key": "k1" }],
    ["a crash with an event_id", crash({ event_id: "e1" }), {}],
  ])("count %s once, even when they race", async (_name, fields, headers) => {
    const hub = await startTestHub();
    const send = () => post(hub, { json: { project: "shop", ...fields }, headers });

    const replies = [...(await Promise.all(times(5, send))), await send()];

    expect(new Set(replies.map(({ body }) => body.id)).size).toBe(1);
    expect(await hub.items()).toMatchObject([{ occurrences: 1 }]);
  });

  it("count a batch once under one key, and each of its reports", async () => {
    const hub = await startTestHub();
    const batch = { json: times(3, () => crash({ project: "shop" })), headers: { "idempotency-key": "k1" } };
    await post(hub, batch);
    await post(hub, batch);

    expect(await hub.items()).toMatchObject([{ occurrences: 3 }]);
  });

  it("never swallow a different report that reuses a name", async () => {
    const hub = await startTestHub();
    for (const fields of [{ title: "One" }, { title: "Two" }, { title: "One", project: "blog" }])
      await hub.report({ ...fields, event_id: "1" });

    expect(await hub.items()).toHaveLength(3);
  });
});

describe("grouping", () => {
  it.each([
    ["what two people wrote", { title: "Pay fails" }, { title: "Pay fails" }, 2],
    ["two pins with one error", crash({ source: "widget" }), crash({ source: "widget" }), 2],
    ["one error", crash({ title: "A" }), crash({ title: "B" }), 1],
    ["two accounts of one vague error", crash({ title: "Pay", body: "a" }), crash({ title: "Upload", body: "b" }), 2],
    ["two errors", crash(), crash({}, { message: "cart is locked" }), 2],
    ["one error in two projects", crash(), crash({ project: "blog" }), 2],
    ["one fingerprint", crash({ fingerprint: "f" }), crash({ fingerprint: "f" }, { name: "other" }), 1],
    ["one error under two fingerprints", crash({ fingerprint: "f" }), crash({ fingerprint: "g" }), 2],
    [
      "a job's titles that differ by an id",
      { reporter: "system", title: "Order 8812345 stuck" },
      { reporter: "system", title: "Order 9934567 stuck" },
      1,
    ],
    [
      "a job's title on two routes",
      { reporter: "system", title: "Stuck", route: "/a" },
      { reporter: "system", title: "Stuck", route: "/b" },
      2,
    ],
  ])("makes the right number of items of %s", async (_name, first, second, items) => {
    const hub = await startTestHub();
    await hub.report(first);
    await hub.report(second);

    expect(await hub.items()).toHaveLength(items);
  });

  it("keeps the words of each person who shares a fingerprint", async () => {
    const hub = await startTestHub();
    for (const body of times(6, (place) => `Account ${place}`))
      await hub.report({ title: "Pay", body, fingerprint: "f", reporter: "human" });

    const item = await hub.item((await hub.items())[0].id);
    expect([item, ...item.other_reports].map(({ body }) => body).sort()).toEqual(
      times(6, (place) => `Account ${place}`),
    );
  });
});

it("stores one error sent 10,000 times as one small item", async () => {
  const hub = await startTestHub();
  for (let batch = 0; batch < 10; batch++) {
    const json = times(1000, (place) =>
      crash({ project: "shop", body: "x".repeat(3000), event_id: `${batch}-${place}`, trace_id: `${batch}-${place}` }),
    );
    await post(hub, { json });
  }

  expect(await hub.items()).toMatchObject([{ occurrences: 10_000 }]);
  await hub.close();
  // The reports came to 30 MB. Only a SQLite file has a size of its own.
  if (hub.database.endsWith(".db")) expect(statSync(hub.database).size).toBeLessThan(2 * MB);
});
