import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { describe, expect, it, onTestFinished } from "vitest";
import { HOUR, MINUTE } from "../../src/hub/time.ts";
import { onDisk } from "../support/files.ts";
import { startTestHub } from "../support/hub.ts";
import { fixedInProduction, startProduction } from "./production.ts";

describe("write-back", () => {
  it("is off by default, and then nothing is written to a vendor", async () => {
    const { hub, id, sentry, posthog, poll } = await fixedInProduction();
    await hub.setStatus(id, "wontfix");
    await hub.deliver();
    await poll();

    expect([sentry.writes, posthog.writes()]).toEqual([[], []]);
  });

  it("closes and reopens the issue in both vendors, and never echoes", async () => {
    const { hub, id, sentry, sentryId, posthog, posthogId, poll, item } = await fixedInProduction({ writeBack: true });
    await hub.deliver();
    expect([sentry.issue(sentryId).status, posthog.status(posthogId)]).toEqual(["resolved", "resolved"]);
    expect(JSON.stringify(sentry.issue(sentryId).notes)).toContain("https://example.com/pr/7");

    await hub.setStatus(id, "open");
    // The vendors still say "resolved" when this poll asks.
    await poll();
    await hub.deliver();
    await poll();

    expect([sentry.issue(sentryId).status, posthog.status(posthogId)]).toEqual(["unresolved", "active"]);
    expect((await item()).status).toBe("open");
    expect((await item()).comments.filter(({ kind }) => kind === "upstream")).toEqual([]);
  });

  it("survives a lost answer and a restart, and leaves one note", async () => {
    const production = await fixedInProduction({ writeBack: true });
    const { sentry, sentryId, clock } = production;
    sentry.fail({ match: /POST .*(notes|comments)/, applied: true, times: Infinity });
    await production.hub.deliver();
    expect((await production.hub.request("GET", "/sources")).body.sources[0].write_back).toMatchObject({
      waiting: 1,
      error: expect.any(String),
    });

    sentry.recover();
    await production.restart();
    clock.advance(HOUR);
    await production.hub.deliver();

    expect(sentry.issue(sentryId)).toMatchObject({ status: "resolved", notes: [expect.anything()] });
    expect((await production.hub.request("GET", "/sources")).body.sources[0].write_back).toEqual({ waiting: 0 });
  });
});

describe("a change upstream", () => {
  it("shows on the item, and leaves its status alone", async () => {
    const { sentry, posthog, fail, poll, item } = await startProduction();
    const { sentryId, posthogId } = fail();
    await poll();

    sentry.resolve(sentryId);
    posthog.setStatus(posthogId, "archived");
    await poll();

    expect(await item()).toMatchObject({
      status: "open",
      refs: [{ state: "resolved" }, { state: "archived" }],
      comments: [
        { body: expect.stringMatching(/was resolved in sentry/) },
        { body: expect.stringMatching(/was archived in posthog/) },
      ],
    });
  });

  it("merges two items when their issues are merged, without counting anything twice", async () => {
    const { hub, sentry, poll, item } = await startProduction();
    const [small, large] = [
      sentry.record({ error: "Error: small", count: 2 }),
      sentry.record({ error: "Error: large", count: 5 }),
    ];
    await poll();

    sentry.merge(small, large);
    await poll();

    expect(await hub.items({ status: "open" })).toMatchObject([{ title: "Error: large", occurrences: 7 }]);
    expect(await hub.items({ status: "wontfix" })).toMatchObject([{ duplicate_of: (await item()).id }]);
  });
});

describe("webhooks", () => {
  async function listener() {
    const state = { status: 200, received: [] };
    const server = createServer(async (request, response) => {
      const body = await text(request);
      if (state.status === 200) state.received.push({ headers: request.headers, body, json: JSON.parse(body) });
      response.writeHead(state.status).end();
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close().closeAllConnections());
    return Object.assign(state, { url: `http://127.0.0.1:${server.address().port}/hook/private-path` });
  }

  it("tell of an urgent item, a regression, a verification and a failing source, once each and signed", async () => {
    const hook = await listener();
    const { hub, id, sentry, fail, poll, clock } = await fixedInProduction({
      config: { webhooks: [{ url: hook.url, secret: "signing-secret" }] },
    });
    await hub.deliver();
    hook.received.length = 0;

    await hub.report({ title: "Minor", severity: "p2" });
    await hub.report({ title: "Shop is down", severity: "p0" });
    await hub.setStatus(id, "verified");
    clock.advance(MINUTE);
    fail({ version: "1.1.0" });
    await poll();
    sentry.fail({ times: Infinity });
    for (let turn = 0; turn < 5; turn++) await poll();
    hook.status = 500;
    await hub.deliver();
    hook.status = 200;
    clock.advance(MINUTE);
    await hub.deliver();

    expect(hook.received.map(({ json }) => json)).toMatchObject([
      { event: "urgent", item: { title: "Shop is down" } },
      { event: "verified", item: { id } },
      { event: "regression", item: { id, status: "open" } },
      { event: "source_failing", source: "sentry" },
    ]);
    for (const { headers, body } of hook.received) {
      const signed = createHmac("sha256", "signing-secret")
        .update(`${headers["loopback-timestamp"]}.${body}`)
        .digest("hex");
      expect(headers["loopback-signature"]).toBe(`sha256=${signed}`);
    }
    expect(onDisk(hub.folder) + JSON.stringify(hub.logs)).not.toContain("private-path");
  });

  it("keep a title as text in Slack, and are sent by a running hub unasked", async () => {
    const hook = await listener();
    const hub = await startTestHub({ config: { webhooks: { url: hook.url, format: "slack", events: "urgent" } } });
    hub.schedule();

    await hub.report({ title: "<!channel> & <https://evil.example|click>", severity: "p1" });

    await expect
      .poll(() => hook.received[0]?.json.text)
      .toContain("Urgent: &lt;!channel&gt; &amp; &lt;https://evil.example|click&gt;");
  });
});
