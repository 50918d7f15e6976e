import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { controlledClock, startTestHub } from "../support/hub.ts";
import { hubWithSentry } from "../support/sentry/polled.ts";
import { hasSharedFixtures, sharedFixture } from "../support/shared.ts";

const clock = () => controlledClock("2026-12-26T00:00:00Z");

function payload(name) {
  const file = readdirSync(sharedFixture("sentry/api")).find((candidate) => candidate.startsWith(`${name}.`));
  return JSON.parse(readFileSync(sharedFixture(`sentry/api/${file}`), "utf8"));
}

describe.skipIf(!hasSharedFixtures)("recorded API payloads", () => {
  it.each([
    ["android", "ui", ["MainActivity.java:69", "@7.2.0+2", "Android 13", "crash_from_java"]],
    ["android-anr", "ui", ["ApplicationNotResponding", "applyStyle", "createViewHolder"]],
    ["android-ndk", "ui", ["SIGSEGV", "libart.so+0x144f68", "no symbols"]],
    ["cocoa", "ui", ["EXC_CRASH", "child already attached", "AG::Subgraph::add_child"]],
    ["dotnet", "backend", ["DivideByZeroException", "Divide-Zero.cs:14"]],
    ["feedback", "ux", ["Please help", "/checkout", "/replays/346789a703f6454384f1de473b8b9fcc/"]],
    ["java-message-threads", "backend", ["SentryDemoApplication.java:24"]],
    ["js-browser", "ui", ["vendor.js:63709", "li > button", "Firefox 78"]],
    ["js-worker", "backend", ["index.js:19631", "25 times", "/issues/6507376925/"]],
    ["metric-regressed", "backend", ["POST /oauth/token", "1711.36ms", "Began: 2025-11-17T22:00"]],
    ["performance-n-plus-one", "backend", ["GET /api/users", "WHERE id = 2"]],
    ["python-django", "backend", ["NoReverseMatch", "template_error.html:1", "{% url"]],
    ["python-message", "backend", ["This is a warning: %s", "errors.views"]],
  ])("give a %s brief that says where to look", async (name, type, clues) => {
    const { hub, sentry, pollAfter } = await hubWithSentry({ clock: clock() });
    sentry.serve(payload(`${name}.issue`), payload(`${name}.event`));
    await pollAfter();
    const items = await hub.items();
    expect(items).toMatchObject([{ source: "sentry", type }]);

    const { text } = await hub.call("get_feedback", { id: items[0].id });
    for (const clue of clues) expect(text).toContain(clue);
  });

  it("files the documented issue list, which has no events", async () => {
    const { sentry, pollAfter } = await hubWithSentry({ clock: clock() });
    const issues = payload("issues-list").map((issue) => sentry.serve({ ...issue, status: "unresolved" }));

    expect(await pollAfter()).toMatchObject({ ok: true, created: issues.length });
  });
});

describe.skipIf(!hasSharedFixtures)("recorded envelopes", () => {
  it.each([
    ["android-event-session-attachment", ["MainActivity.java:69", "view-hierarchy.json"]],
    ["angular-no-length", ["Http failure response", "/api/package/search"]],
    ["java-message-threads", ["SentryDemoApplication.java:24"]],
    ["nextjs-message", ["hitting API", "/blog/secure-coding-practice"]],
    ["node11-chained", ["checkout.mjs:9", "Zahlung prüfen", "checkout.mjs:2"]],
    ["node11-feedback", ["Tried twice", "note.bin"]],
    ["node11-message", ["queue depth high", "main.mjs:10"]],
  ])("file %s once, however often it is sent", async (name, clues) => {
    const hub = await startTestHub({ clock: clock() });
    const { pathname } = new URL((await hub.keys()).sentry_tunnel);
    const body = readFileSync(sharedFixture(`sentry/envelopes/${name}.envelope`));
    for (const _ of [1, 2]) expect((await hub.request("POST", pathname, { body })).status).toBe(200);
    const items = await hub.items();
    expect(items).toMatchObject([{ source: "sentry", occurrences: 1 }]);

    const { text } = await hub.call("get_feedback", { id: items[0].id });
    for (const clue of clues) expect(text).toContain(clue);
  });
});
