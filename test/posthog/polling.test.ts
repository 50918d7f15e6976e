import { describe, expect, it } from "vitest";
import { DAY, HOUR, MINUTE } from "../support/posthog/driver.ts";
import { hubWithPostHog } from "../support/posthog/with-hub.ts";

const counts = (items) => items.map(({ occurrences }) => occurrences).sort((a, b) => a - b);

describe("counting", () => {
  it("counts each exception once through overlapping polls, a sweep and a backfill", async () => {
    const { posthog, hub, pollAfter } = await hubWithPostHog();
    for (let poll = 1; poll <= 8; poll++) {
      posthog.exception({ count: poll, version: `1.${poll % 2}`, user: `user-${poll}` });
      await pollAfter(3 * MINUTE);
    }
    await pollAfter(DAY);
    await hub.poll("ph", { backfillMs: 30 * DAY });
    expect(await hub.items()).toMatchObject([{ occurrences: 36, source: "posthog" }]);
  });

  it("spends one query a stream when nothing is new, however much the overlap holds", async () => {
    const { posthog, pollAfter } = await hubWithPostHog();
    for (let index = 0; index < 100; index++) posthog.exception({ fingerprint: `f${index}` });
    await pollAfter(2 * MINUTE);
    posthog.requests.length = 0;
    await pollAfter(2 * MINUTE);
    // One more asks how the issues stand.
    expect(posthog.requests).toHaveLength(5);
  });

  it("adds to a count whose earlier exceptions are older than the overlap", async () => {
    const { posthog, clock, pollAfter } = await hubWithPostHog();
    posthog.exception({ count: 2 });
    posthog.exception({ at: clock() + 9 * MINUTE, visibleAt: clock() + 16 * MINUTE });
    expect(counts(await pollAfter(15 * MINUTE))).toEqual([2]);
    expect(counts(await pollAfter())).toEqual([3]);
  });

  it("finds an event that became visible after its window was read", async () => {
    const { posthog, clock, pollAfter } = await hubWithPostHog();
    posthog.exception({ visibleAt: clock() + 8 * MINUTE });
    posthog.exception();
    expect(counts(await pollAfter())).toEqual([1]);
    expect(counts(await pollAfter())).toEqual([2]);
  });

  it("finds uploads that are hours late at once, and those that are days late in the daily sweep", async () => {
    const { posthog, clock, pollAfter } = await hubWithPostHog({ options: { minUsers: 1 } });
    await pollAfter();
    for (const late of [20 * HOUR, 5 * DAY]) {
      for (const signal of ["exception", "click", "generation"]) posthog[signal]({ at: clock() - late });
    }
    expect(counts(await pollAfter())).toEqual([1, 1, 1]);
    for (let hour = 0; hour < 24; hour++) await pollAfter(HOUR);
    expect(counts(await pollAfter())).toEqual([2, 2, 2]);
  });

  it("does not let an event from a fast clock hide the ones after it", async () => {
    const { posthog, clock, pollAfter } = await hubWithPostHog();
    posthog.exception({ at: clock() + 22 * HOUR, arrivedAt: clock() });
    expect(counts(await pollAfter(30 * MINUTE))).toEqual([1]);
    posthog.exception();
    expect(counts(await pollAfter())).toEqual([2]);
  });

  it.each([1, 2, 3, 4, 5, 6])("loses and repeats nothing when PostHog goes down at request %i", async (nth) => {
    const { posthog, hub, clock, pollAfter } = await hubWithPostHog();
    posthog.exception({ count: 4 });
    for (const user of ["a", "b", "c"]) posthog.click({ user });
    for (const _ of [1, 2]) posthog.generation();
    posthog.survey();
    posthog.fail({ nth, times: Infinity });
    clock.advance(5 * MINUTE);
    expect((await hub.poll("ph")).ok).toBe(false);
    posthog.recover();
    expect(counts(await pollAfter())).toEqual([1, 2, 3, 4]);
  });

  it("sets aside an unreadable event and keeps its neighbours", async () => {
    const { posthog, hub, clock } = await hubWithPostHog();
    posthog.survey({ storedProperties: "{cut off" });
    posthog.survey();
    clock.advance(5 * MINUTE);
    expect(await hub.poll("ph")).toMatchObject({ ok: true, created: 1, quarantined: 1 });
  });
});

describe("clicks and surveys", () => {
  it("makes a pin only once three different users have hit the element, across polls", async () => {
    const { posthog, pollAfter } = await hubWithPostHog();
    for (const user of ["a", "a", "a", "b"]) posthog.click({ user, kind: "dead", path: "/orders/1" });
    expect(await pollAfter()).toEqual([]);
    await pollAfter(DAY);
    posthog.click({ user: "c", path: "/orders/2" });
    expect(await pollAfter()).toMatchObject([{ occurrences: 5, route: "/orders/2", dom_selector: "button#pay" }]);
  });

  it("keeps one item for a submission that ends in a later poll, and shows its last words", async () => {
    const { posthog, pollAfter, brief } = await hubWithPostHog();
    posthog.survey({ submission: "s", answers: { Score: 1 }, completed: false });
    await pollAfter();
    posthog.survey({ submission: "s", answers: { Score: 1, Why: "The coupon field eats my code" } });
    const items = await pollAfter();
    expect(items).toMatchObject([{ occurrences: 1, reporter: "human" }]);
    expect(await brief(items[0])).toContain("The coupon field eats my code");
  });

  it("never merges two people's answers, even when they are the same", async () => {
    const { posthog, pollAfter } = await hubWithPostHog();
    for (const user of ["a", "b"]) posthog.survey({ user });
    expect(counts(await pollAfter())).toEqual([1, 1]);
  });
});

describe("an issue's life", () => {
  it("makes no item of a resolved issue until it fails again", async () => {
    const { posthog, pollAfter } = await hubWithPostHog();
    posthog.setStatus(posthog.exception(), "resolved");
    expect(await pollAfter()).toEqual([]);
    posthog.exception();
    expect(counts(await pollAfter())).toEqual([2]);
  });

  it("joins merged issues without counting the absorbed one's exceptions again", async () => {
    const { posthog, hub, pollAfter } = await hubWithPostHog();
    const absorbed = posthog.exception({ fingerprint: "a", count: 2 });
    const survivor = posthog.exception({ fingerprint: "b", count: 3 });
    await pollAfter(2 * MINUTE);
    posthog.merge(absorbed, survivor);
    posthog.exception({ fingerprint: "a" });
    await pollAfter(2 * MINUTE);
    await hub.poll("ph", { backfillMs: DAY });
    expect(counts(await hub.items({ status: "open" }))).toEqual([6]);
  });

  it("reopens for the fixed build, but not for an old build or a late upload", async () => {
    const { posthog, hub, clock, pollAfter } = await hubWithPostHog({ writeBack: true });
    const issue = posthog.exception({ version: "2.9.0" });
    const [{ id }] = await pollAfter();
    const beforeFix = clock();
    clock.advance(HOUR);
    await hub.setStatus(id, "fixed", "Guarded the total");
    await hub.deployed("2.10.0");
    await hub.setStatus(id, "verified", "Checked");
    await hub.deliver();
    expect(posthog.status(issue)).toBe("resolved");

    await pollAfter(2 * DAY);
    posthog.exception({ version: "2.9.0" });
    posthog.exception({ at: beforeFix, version: "2.9.0" });
    expect(await pollAfter()).toMatchObject([{ status: "verified" }]);

    // The old build fails last and most, so a single sample would hide the new one.
    posthog.exception({ version: "2.10.0" });
    posthog.exception({ version: "2.9.0", at: clock() + 1000, count: 20 });
    expect(await pollAfter()).toMatchObject([{ status: "open", regressions: 1 }]);
  });

  it.each([
    ["verified", "active"],
    ["fixed", "suppressed"],
  ])("ends %s after two busy, quiet days while the issue is %s", async (status, upstream) => {
    const { posthog, hub, pollAfter } = await hubWithPostHog();
    const issue = posthog.exception({ version: "1.0.0", count: 40 });
    const [{ id }] = await pollAfter();
    await hub.setStatus(id, "fixed", "Guarded the total");
    await hub.deployed("1.0.1");
    posthog.setStatus(issue, upstream);
    for (let step = 0; step < 24; step++) {
      posthog.traffic({ version: "1.0.1", count: 50 });
      await pollAfter(2 * HOUR);
    }
    await hub.deliver();
    expect([(await hub.item(id)).status, posthog.writes()]).toEqual([status, []]);
  });
});

describe("briefs", () => {
  it("gives an agent the place, build, device and replay of a crash", async () => {
    const { posthog, clock, pollAfter, brief } = await hubWithPostHog();
    const at = clock();
    posthog.exception({ version: "2.4.0", session: "s1", properties: { $device_model: "Pixel 9", cart_id: "c-77" } });
    const text = await brief((await pollAfter())[0]);
    for (const part of ["src/cart/summary.ts:42", "2.4.0", "Pixel 9", "c-77", `/replay/s1?timestamp=${at}`]) {
      expect(text).toContain(part);
    }
  });

  it("gives the model and trace of a failed generation, and not its prompt", async () => {
    const { posthog, pollAfter, brief } = await hubWithPostHog();
    posthog.generation({ trace: "t-1" });
    const text = await brief((await pollAfter())[0]);
    expect(text).toMatch(/acme-large.*llm-analytics\/traces\/t-1/s);
    expect(text).not.toContain("private prompt");
  });
});
