import { onTestFinished } from "vitest";
import { posthog as connector } from "../../../connectors/posthog/index.ts";
import { createVendorClient } from "../../../src/sources/vendor-client.ts";
import { startPostHog } from "./stand-in.ts";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const START = Date.parse("2026-03-10T12:00:00Z");

/** The connector against a stand-in, with no hub between them: for what it asks and what it returns. */
export async function driveConnector(options = {}) {
  const clock = { now: START };
  const now = () => clock.now;
  const posthog = await startPostHog({ now });
  onTestFinished(() => posthog.close());

  const waits = [];
  const stopping = new AbortController();
  const { signal } = stopping;
  const sleep = async (ms) => void waits.push(ms);
  const context = {
    options: connector.options.parse({ ...posthog.options, ...options }),
    http: createVendorClient({ signal, now, sleep, retryDelay: connector.retryDelay }),
    known: async () => new Map(),
    now,
    signal,
  };

  /** Every observation in a window, which by default is the hour around the start. */
  async function read(stream, { purpose = "poll", from = START - 30 * MINUTE, to = START + 30 * MINUTE } = {}) {
    const observations = [];
    let next: string | undefined;
    do {
      const page = await connector.read(context, { stream, purpose, from, to }, next);
      observations.push(...page.records.flatMap((record) => connector.normalize(record, context) ?? []));
      next = page.next;
    } while (next);
    return observations;
  }

  return { posthog, clock, context, waits, read, stop: () => stopping.abort() };
}
