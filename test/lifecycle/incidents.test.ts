import { describe, expect, it } from "vitest";
import { DAY, HOUR, MINUTE } from "../../src/hub/time.ts";
import { controlledClock, startTestHub } from "../support/hub.ts";
import { crash, times } from "../support/samples.ts";
import { ERROR, startProduction } from "./production.ts";

it("makes one item of an exception that two vendors, an SDK and a debug menu saw, and counts it once", async () => {
  const { hub, fail, poll, item } = await startProduction();
  fail({ count: 12 });
  await poll();
  await hub.report({
    source: "ios",
    error: { stack: "TypeError: card is undefined\n    at pay (/Users/ann/shop/src/cart.js:21:9)" },
  });
  const frames = [{ filename: "src/cart.js", lineno: 18, function: "pay", in_app: true }];
  const event = { exception: { values: [{ type: ERROR.type, value: ERROR.message, stacktrace: { frames } }] } };
  await hub.request("POST", new URL((await hub.keys()).sentry_tunnel).pathname, {
    body: `{}\n{"type":"event"}\n${JSON.stringify(event)}`,
  });

  expect(await hub.items()).toHaveLength(1);
  expect(await item()).toMatchObject({
    occurrences: 12,
    origin: expect.stringMatching(/^source /),
    refs: [
      { source: "sentry", count: 12 },
      { source: "posthog", count: 12 },
      { source: "ios", count: 1 },
      { source: "sentry", count: 1 },
    ],
  });
});

it("links rather than merges what a person wrote about the same error", async () => {
  const hub = await startTestHub();
  const [automatic, written] = [
    await hub.report(crash()),
    await hub.report(crash({ reporter: "human", title: "Pay does nothing" })),
  ];

  expect((await hub.item(written.id)).related).toMatchObject([{ id: automatic.id, reason: "same error" }]);
});

describe("related items", () => {
  it("show a pin the back-end exception behind its failed request", async () => {
    const hub = await startTestHub();
    const trace = "4bf92f3577b34da6a3ce929d0e0e4736";
    const pin = await hub.report({
      source: "widget",
      title: "Pay spins",
      network: [{ url: "/pay", status: 500, trace_id: `00-${trace}-00f067aa0ba902b7-01` }],
    });
    const server = await hub.report(crash({ trace_id: trace }));
    // The storm that follows must not push the link out.
    await hub.request("POST", "/ingest", {
      json: times(900, (place) => crash({ project: "shop", trace_id: `t${place}` })),
    });

    const { text } = await hub.call("get_feedback", { id: pin.id });

    expect(text).toContain(`- ${server.id} (open; same trace)`);
    expect(text).toContain("|   at pay (src/cart.js:18)");
  });

  it("share a session, or a route within minutes, inside one project", async () => {
    const clock = controlledClock();
    const hub = await startTestHub({ clock });
    await hub.report({ title: "Long before", route: "/cart" });
    await hub.report({ title: "Earlier in the visit", session_id: "s1" });
    clock.advance(HOUR);
    await hub.report({ title: "Just before", route: "/cart" });
    await hub.report({ title: "Other app", project: "blog", route: "/cart", session_id: "s1" });
    clock.advance(2 * MINUTE);

    const { id } = await hub.report({ title: "Now", route: "/cart", session_id: "s1" });

    expect((await hub.item(id)).related.map(({ title, reason }) => `${title}: ${reason}`)).toEqual([
      "Earlier in the visit: same session",
      "Just before: same route within minutes",
    ]);
  });
});

describe("merging by hand", () => {
  async function merged() {
    const hub = await startTestHub();
    const [kept, duplicate] = [
      (await hub.report({ title: "Kept", fingerprint: "a" })).id,
      (await hub.report({ title: "Copy", fingerprint: "b" })).id,
    ];
    await hub.call("update_feedback", { id: duplicate, duplicate_of: kept });
    return { hub, kept, duplicate };
  }

  it("sends later occurrences to the survivor, and gives them back when it is undone", async () => {
    const { hub, kept, duplicate } = await merged();

    expect((await hub.report({ title: "Copy", fingerprint: "b" })).id).toBe(kept);
    expect(await hub.item(kept)).toMatchObject({ title: "Kept", occurrences: 3 });
    expect(await hub.item(duplicate)).toMatchObject({ title: "Copy", status: "wontfix", duplicate_of: kept });
    expect((await hub.call("claim_feedback", { id: duplicate, agent: "ada" })).text).toContain(`merged into ${kept}`);

    await hub.call("update_feedback", { id: duplicate, duplicate_of: null });
    expect(await hub.items({ sort: "occurrences" })).toMatchObject([
      { id: duplicate, status: "open", occurrences: 2 },
      { id: kept, occurrences: 1 },
    ]);
  });

  it("follows a chain to its end, and refuses a circle or another project", async () => {
    const { hub, kept, duplicate } = await merged();
    const [third, foreign] = [
      await hub.report({ title: "Third" }),
      await hub.report({ title: "Foreign", project: "blog" }),
    ];

    for (const duplicate_of of [kept, duplicate, foreign.id, "fb_none"]) {
      expect((await hub.call("update_feedback", { id: kept, duplicate_of })).isError).toBe(true);
    }
    await hub.call("update_feedback", { id: kept, duplicate_of: third.id });
    expect(await hub.item(duplicate)).toMatchObject({ duplicate_of: third.id });
    await hub.setStatus(duplicate, "triaged");
    expect((await hub.item(third.id)).occurrences).toBe(2);
  });
});

describe("escalation", () => {
  async function steady() {
    const clock = controlledClock();
    const hub = await startTestHub({ clock });
    const send = (count) =>
      hub.request("POST", "/ingest", { json: times(count, () => crash({ project: "shop", severity: "p2" })) });
    for (let day = 0; day < 3; day++) await send(24).then(() => clock.advance(DAY));
    const [{ id }] = await hub.items();
    return { hub, send, id };
  }

  it("raises an item one step when its rate jumps, and records why", async () => {
    const { hub, send, id } = await steady();
    expect((await hub.item(id)).severity).toBe("p2");

    await send(200);
    await send(500);

    expect(await hub.item(id)).toMatchObject({
      severity: "p1",
      comments: [
        { body: "[escalated] 200 occurrences within two hours, where 2 was usual. Severity raised from p2 to p1." },
      ],
    });
  });

  it("leaves a severity that someone set", async () => {
    const { hub, send, id } = await steady();
    await hub.call("update_feedback", { id, severity: "p2" });

    await send(200);

    expect(await hub.item(id)).toMatchObject({ severity: "p2", comments: [{ kind: "escalation" }] });
  });

  it("notices a jump in the users affected", async () => {
    const { sentry, clock, poll, item } = await startProduction();
    sentry.record({ user: "first", count: 500, level: "warning" });
    await poll();
    const before = (await item()).severity;

    clock.advance(3 * HOUR);
    for (const user of times(25, String)) sentry.record({ user, level: "warning" });
    await poll();

    expect((await item()).severity < before).toBe(true);
    expect((await item()).comments[0].body).toContain("26 users affected, up from 1");
  });
});
