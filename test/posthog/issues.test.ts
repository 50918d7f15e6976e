import { describe, expect, it } from "vitest";
import { posthog as connector } from "../../connectors/posthog/index.ts";
import { driveConnector } from "../support/posthog/driver.ts";

/** Two issues, and their refs as the hub would hand them back. */
async function twoIssues() {
  const driven = await driveConnector();
  const ids = ["a", "b"].map((fingerprint) => driven.posthog.exception({ fingerprint }));
  const observations = await driven.read("errors");
  const [a, b] = ids.map((id) => observations.find(({ ref }) => ref.key === id).ref);
  return { ...driven, a, b };
}

describe("lookup", () => {
  it.each([
    ["active", "open"],
    ["resolved", "resolved"],
    ["pending_release", "resolved"],
    ["archived", "archived"],
    ["suppressed", "suppressed"],
  ])("reads %s as %s", async (status, state) => {
    const { posthog, context, a } = await twoIssues();
    posthog.setStatus(a.key, status);
    expect(await connector.lookup(context, [a])).toEqual([{ key: a.key, state }]);
  });

  it("follows a merge through the redirect that has no Location", async () => {
    const { posthog, context, a, b } = await twoIssues();
    posthog.merge(a.key, b.key);
    expect(await connector.lookup(context, [a])).toEqual([{ key: a.key, state: "merged", mergedInto: b.key }]);
  });

  it.each([
    ["answers", 3, () => {}],
    ["times out", 12, (posthog) => posthog.fail({ status: 504 })],
  ])("finds the changes among ten issues when the list %s, in %i requests", async (_, requests, trouble) => {
    const { posthog, clock, context, read } = await driveConnector();
    const ids = Array.from({ length: 10 }, (_, index) => posthog.exception({ fingerprint: `f${index}` }));
    const refs = (await read("errors")).map(({ ref }) => ref);
    clock.now += 1000;
    posthog.setStatus(ids[0], "suppressed");
    posthog.merge(ids[1], ids[2]);
    posthog.requests.length = 0;
    trouble(posthog);

    expect((await connector.lookup(context, refs)).filter(({ state }) => state !== "open")).toEqual([
      { key: ids[0], state: "suppressed" },
      { key: ids[1], state: "merged", mergedInto: ids[2] },
    ]);
    expect(posthog.requests).toHaveLength(requests);
  });

  it("takes neither a split nor a deletion for a merge", async () => {
    const { posthog, context, a, b } = await twoIssues();
    posthog.split("a");
    posthog.remove(b.key);
    expect((await connector.lookup(context, [a, b])).map(({ state }) => state)).toEqual(["open", "deleted"]);
  });
});

describe("write-back", () => {
  it.each([
    ["resolve", "resolved"],
    ["archive", "suppressed"],
    ["reopen", "active"],
  ])("turns %s into %s, however often it is repeated", async (action, status) => {
    const { posthog, context, a, b } = await twoIssues();
    posthog.setStatus(a.key, "archived");
    for (const _ of [1, 2]) await connector.writeBack(context, { ref: a, action, note: "Fixed" });
    expect([posthog.status(a.key), posthog.status(b.key)]).toEqual([status, "active"]);
  });

  it("resolves the issue that absorbed a merged one", async () => {
    const { posthog, context, a, b } = await twoIssues();
    posthog.merge(a.key, b.key);
    await connector.writeBack(context, { ref: a, action: "resolve", note: "" });
    expect(posthog.status(b.key)).toBe("resolved");
  });

  it("has nothing to do for a deleted issue", async () => {
    const { posthog, context, a } = await twoIssues();
    posthog.remove(a.key);
    await expect(connector.writeBack(context, { ref: a, action: "resolve", note: "" })).resolves.toBeUndefined();
  });

  it("sends no request about a click, a survey or a generation", async () => {
    const { posthog, context, read } = await driveConnector();
    for (const record of ["click", "survey", "generation"]) posthog[record]();
    const refs = [await read("clicks"), await read("surveys"), await read("llm")].map(([{ ref }]) => ref);
    posthog.requests.length = 0;

    await connector.lookup(context, refs);
    for (const ref of refs) await connector.writeBack(context, { ref, action: "resolve", note: "" });
    expect(posthog.requests).toEqual([]);
  });
});
