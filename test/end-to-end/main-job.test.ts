import { expect, it, onTestFinished } from "vitest";
import { HOUR } from "../../src/hub/time.ts";
import { newHome } from "../support/binary.ts";
import { times } from "../support/samples.ts";
import { startSentry } from "../support/sentry/stand-in.ts";

async function busySentry() {
  const sentry = await startSentry({ pageSize: 2 });
  onTestFinished(() => sentry.close());
  for (const [place, what] of ["card", "cart", "user", "price", "coupon"].entries()) {
    sentry.record({
      error: `TypeError: no ${what}`,
      count: place + 1,
      release: "shop@1.0.0",
      at: Date.now() - (place + 1) * HOUR,
    });
  }
  const { token, ...options } = sentry.options;
  const config = {
    sources: {
      prod: { connector: "sentry", project: "shop", options: { ...options, token: "$" + "{SENTRY_AUTH_TOKEN}" } },
    },
  };
  return { sentry, home: () => newHome({ config, env: { SENTRY_AUTH_TOKEN: token } }) };
}

const queueOf = async (home) =>
  (await home.json("list")).items
    .map(({ title, occurrences, severity }) => `${title} ×${occurrences} ${severity}`)
    .sort();

it("fills one queue from Sentry and /ingest, and an agent works it to the end", async () => {
  const home = (await busySentry()).home();
  const hub = await home.serve();
  const curl = {
    body: '{"project":"shop","title":"Pay is hidden","severity":"p0"}',
    headers: { "content-type": "application/x-www-form-urlencoded" },
  };
  await hub.request("POST", "/ingest", curl);
  await expect.poll(async () => (await hub.items()).length).toBe(6);

  const agent = await home.agent();
  const worked = [];
  for (
    let brief;
    (brief = (await agent.call("claim_feedback", { project: "shop", agent: "claude-code" })).data).claimed;
  ) {
    await agent.call("link_change", { id: brief.id, commit: "9d03f1a" });
    await agent.call("resolve_feedback", { id: brief.id, resolution: "verified" });
    worked.push(brief);
  }

  expect(worked.map(({ source }) => source)).toEqual(["manual", ...times(5, () => "sentry")]);
  expect(worked[1]).toMatchObject({
    release: "shop@1.0.0",
    error: { type: "TypeError", frames: expect.any(Array) },
    refs: [{ url: expect.stringContaining("/issues/") }],
  });
  expect(await hub.items({ status: "verified" })).toHaveLength(6);
});

it("changes nothing by polling twice", async () => {
  const home = (await busySentry()).home();
  const whole = async () => Promise.all((await home.json("list")).items.map(({ id }) => home.json("show", id)));

  expect((await home.json("poll")).sources).toMatchObject([{ created: 5 }]);
  const before = await whole();
  expect((await home.json("poll")).sources).toMatchObject([{ created: 0 }]);

  expect(await whole()).toEqual(before);
});

it("gives the same items and counts when the poller is killed at any request, and resumed", async () => {
  const { sentry, home } = await busySentry();
  const clean = home();
  await clean.json("poll");
  const [expected, requests] = [await queueOf(clean), sentry.requests.length];
  expect(expected).toHaveLength(5);

  for (let nth = 1; nth <= requests; nth++) {
    const killed = home();
    const reached = sentry.hang({ nth });
    const { child, exited } = killed.start("poll");
    await reached;
    child.kill("SIGKILL");
    await exited;

    await killed.json("poll");
    expect(await queueOf(killed), `killed at request ${nth}`).toEqual(expected);
  }
}, 400_000);

it("hands 200 items to eight processes of one name, each item once", async () => {
  const home = newHome();
  const agents = await Promise.all(times(8, () => home.agent()));
  const hub = await home.serve();
  await hub.request("POST", "/ingest", { json: times(200, (place) => ({ project: "shop", title: `Bug ${place}` })) });

  const taken = await Promise.all(
    agents.map(async ({ call }) => {
      const ids = [];
      for (let reply; (reply = await call("claim_feedback", { project: "shop", agent: "claude-code" })).data.claimed; )
        ids.push(reply.data.id);
      return ids;
    }),
  );

  expect(taken.flat()).toHaveLength(200);
  expect(new Set(taken.flat()).size).toBe(200);
  const holder = taken.findIndex((ids) => ids.length > 0);
  const [own, other, id] = [agents[holder], agents[(holder + 1) % 8], taken[holder][0]];
  expect((await other.call("claim_feedback", { id, agent: "claude-code" })).isError).toBe(true);
  expect((await other.call("update_status", { id, status: "fixed" })).isError).toBe(true);
  expect((await own.call("claim_feedback", { id, agent: "claude-code" })).isError).toBe(false);
  expect((await own.call("update_status", { id, status: "fixed" })).isError).toBe(false);
});
