import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { posthog as connector } from "../../connectors/posthog/index.ts";
import { driveConnector } from "../support/posthog/driver.ts";
import { hasSharedFixtures, sharedFixture } from "../support/shared.ts";

const fixture = (name) => JSON.parse(readFileSync(sharedFixture(`posthog/${name}.json`), "utf8"));

/** Reads a stream from a PostHog that gives these replies in turn. */
async function readReplies(stream, bodies) {
  const { posthog, read } = await driveConnector();
  for (const [index, body] of bodies.entries()) posthog.fail({ nth: index + 1, status: 200, body });
  return read(stream);
}

describe.skipIf(!hasSharedFixtures)("replies built from PostHog's own schemas", () => {
  it("turns counts, issues and samples into reports", async () => {
    const pages = fixture("issues-list").map(({ body }) => body);
    const list = { results: pages.flatMap(({ results }) => results), hasMore: false };
    const all = await readReplies("errors", [
      fixture("query-q2-exception-counts"),
      list,
      fixture("query-q3-exception-samples"),
    ]);
    const ofIssue = (suffix) => all.filter(({ ref }) => ref?.key.endsWith(suffix));

    const [unmapped, mapped, earlier] = ofIssue("101");
    expect([unmapped.count, mapped.count, earlier.count]).toEqual([1, 3, 14]);
    expect(unmapped.report.error.frames).toMatchObject([{ file: "main.js", function: "t", line: 123 }]);
    expect(mapped.report).toMatchObject({ route: "/checkout/8841", release: "1.18.0", severity: "p1" });
    expect(mapped.report.error.frames.find((frame) => frame.in_app)).toMatchObject({
      function: "applyCoupon",
      line: 12,
    });
    expect(mapped.ref.firstSeenAt).toBe(Date.parse("2026-12-23T09:20:41.118Z"));

    expect(ofIssue("102")).toMatchObject([
      { ref: { state: "resolved" }, report: { release: "2.10.0", title: "IllegalStateException: Cart is empty" } },
      { report: { release: "2.9.3", device: { model: "Pixel 7a", os: "Android 15", build: "2093" } } },
    ]);
    expect(all.filter(({ ref }) => !ref)).toMatchObject([{ report: { title: "Error: Script error." } }]);
  });

  it("turns raw rows into two elements and two submissions", async () => {
    const observations = await readReplies("surveys", [fixture("query-q1-signals")]);
    const titles = new Map(observations.map(({ ref, report }) => [ref.key, report.title]));
    expect([...titles.values()]).toEqual([
      'Dead clicks on "Pay "now"; save 5%" at /checkout/:id',
      'Dead clicks on "Apply coupon" at /checkout/:id',
      "Checkout feedback: Pay button does nothing",
      "Survey: App froze when I lost signal",
    ]);
  });

  it("pauses only on the errors that a user must mend", async () => {
    const paused = [];
    for (const reply of fixture("errors")) {
      const { posthog, context } = await driveConnector();
      posthog.fail({ ...reply, times: Infinity });
      const error = await connector.check(context).catch((thrown) => thrown);
      if (error.pause) paused.push(reply.status);
      expect(error.message).toMatch(/PostHog|answered/);
    }
    expect(paused).toEqual([401, 403]);
  });
});
