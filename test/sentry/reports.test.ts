import { describe, expect, it } from "vitest";
import { sentry as connector } from "../../connectors/sentry/index.ts";

const options = connector.options.parse({ url: "https://de.sentry.io", org: "acme", token: "t" });
const observe = (issue, event) =>
  connector.normalize({ issue: { id: "7", ...issue }, events: [event] }, { options })[0];
const withEntries = (entries, event = {}) =>
  observe({}, { ...event, entries: Object.entries(entries).map(([type, data]) => ({ type, data })) }).report;
const stack = (...names) => ({ frames: names.map((name) => ({ function: name, filename: "a.kt", inApp: true })) });
const calls = ({ frames }) => frames.map((frame) => frame.function);

describe("severity", () => {
  it.each([
    [{ level: "fatal", userCount: 100 }, "p0"],
    [{ level: "fatal", userCount: 99 }, "p1"],
    [{ level: "error", priority: "high", isUnhandled: true }, "p1"],
    [{ level: "error", isUnhandled: true }, "p1"],
    [{ level: "error", priority: "medium", isUnhandled: true }, "p2"],
    [{ level: "error", priority: "high" }, "p2"],
    [{ level: "error", count: "3", lifetime: { count: "1000" } }, "p1"],
    [{ level: "error", priority: "low" }, "p3"],
    [{ level: "warning", priority: "high" }, "p2"],
    [{ level: "warning", priority: "medium" }, "p3"],
    [{ level: "info", priority: "low" }, "p3"],
    [{ level: "info", issueCategory: "feedback" }, "p2"],
    [{ level: "not-invented-yet" }, "p2"],
  ])("of %j is %s", (issue, severity) => {
    expect(observe(issue, {}).report.severity).toBe(severity);
  });
});

describe("a polled event", () => {
  it("leads with the outermost exception and its failing frame, and ends with the root cause", () => {
    const values = ["Root", "Middle", "Outer"].map((type) => ({ type, stacktrace: stack("main", `throw${type}`) }));
    const { error } = withEntries({ exception: { values } });

    expect([error.type, ...error.causes.map(({ type }) => type)]).toEqual(["Outer", "Middle", "Root"]);
    expect(calls(error)).toEqual(["throwOuter", "main"]);
  });

  it("reads an entry that has one value instead of a list", () => {
    expect(withEntries({ exception: { value: { type: "Lone" } } }).error.type).toBe("Lone");
  });

  it.each([
    [{ threadId: "3" }, [{ id: 1, crashed: true }, { id: 3 }]],
    [{}, [{ current: true }, { crashed: true }]],
    [{}, [{}, { current: true }]],
  ])("takes the stack of %j from the right one of %j", (exception, threads) => {
    const values = threads.map((thread, index) => ({ ...thread, stacktrace: stack(`thread${index}`) }));
    const { error } = withEntries({ exception: { values: [{ type: "SIGSEGV", ...exception }] }, threads: { values } });

    expect(calls(error)).toEqual(["thread1"]);
    expect(error.threads).toHaveLength(2);
  });

  it("says who holds the lock in an ANR", () => {
    const heldLocks = { "0x1": { type: 8, address: "0x1", class_name: "CartStore", thread_id: 12 } };
    const main = { id: 1, name: "main", state: "Blocked", crashed: true, heldLocks, stacktrace: stack("save") };
    const report = withEntries(
      { exception: { values: [{ type: "ApplicationNotResponding" }] }, threads: { values: [main] } },
      { platform: "java", contexts: { os: { name: "Android", version: "15" }, device: { model: "Pixel 9" } } },
    );

    expect(report).toMatchObject({ type: "ui", platform: "android", device: { model: "Pixel 9", os: "Android 15" } });
    expect(report.error.threads[0].state).toBe("Blocked; is blocked on CartStore 0x1 held by thread 12");
  });

  it("names a frame without a symbol the same wherever its image was loaded", () => {
    const crash = (image_addr, instructionAddr) =>
      withEntries({
        exception: { values: [{ type: "SIGSEGV", stacktrace: { frames: [{ instructionAddr }] } }] },
        debugmeta: { images: [{ code_file: `/data/${image_addr}/libshop.so`, image_addr, image_size: 8192 }] },
      }).error.frames;
    const located = [{ function: "libshop.so+0x1f68", module: "libshop.so" }];

    expect([crash("0x7000", "0x8f68"), crash("0xffff800000010000", "0xffff800000011f68")]).toEqual([located, located]);
  });

  it("points at the line that made a repeated query", () => {
    const span = (span_id, file) => ({ span_id, description: "SELECT 1", data: { "code.filepath": file } });
    const occurrence = { evidenceData: { offenderSpanIds: ["b"] } };
    const { code } = withEntries({ spans: [span("a", "auth.py"), span("b", "cart.py")] }, { occurrence });

    expect(code).toEqual([{ file: "cart.py" }]);
  });

  it("finds the failed requests among the breadcrumbs", () => {
    const crumb = (url, status_code, level) => ({ type: "http", level, message: null, data: { url, status_code } });
    const values = [crumb("/ok", 200), crumb("/pay", 502), crumb("/lost", undefined, "error"), crumb("/untimed")];
    const { network, breadcrumbs } = withEntries({ breadcrumbs: { values } });

    expect(network).toEqual([
      { url: "/pay", status: 502 },
      { url: "/lost", status: 0 },
    ]);
    expect(breadcrumbs[1].message).toBe("/pay 502");
  });

  it("links to the organisation's own host, not the region's", () => {
    const contexts = { replay: { replay_id: "ab-cd" }, trace: { trace_id: "ef" } };
    const { ref, report } = observe({ permalink: null }, { contexts });

    expect(ref.url).toBe("https://acme.sentry.io/issues/7/");
    expect(report).toMatchObject({ replay_url: "https://acme.sentry.io/explore/replays/abcd/", trace_id: "ef" });
  });

  it("leaves headers and cookies behind", () => {
    const request = { url: "https://shop.example/pay", headers: [["X-Key", "hush"]], cookies: [["sid", "hush"]] };
    const report = withEntries({ request });

    expect(report.route).toBe("/pay");
    expect(JSON.stringify(report)).not.toContain("hush");
  });

  it("dates a transaction by its end", () => {
    expect(observe({}, { startTimestamp: 1e9, endTimestamp: 1e9 + 2 }).report.occurred_at).toMatch(/^2001.*:42\./);
  });
});
