/** Drives the Sentry connector against the stand-in with no hub between them, for tests of single calls. */
import { onTestFinished } from "vitest";
import { sentry as connector } from "../../../connectors/sentry/index.ts";
import { DAY } from "../../../src/hub/time.ts";
import { createVendorClient } from "../../../src/sources/vendor-client.ts";
import { startSentry } from "./stand-in.ts";

export const NOON = Date.UTC(2026, 5, 10, 12);

export async function connectDirectly({ options: overrides = {}, ...standIn } = {}) {
  const clock = { at: NOON };
  const now = () => clock.at;
  const sentry = await startSentry({ now, ...standIn });
  onTestFinished(() => sentry.close());

  const waits = [];
  const sleep = async (ms) => void waits.push(ms);
  const { signal } = new AbortController();
  const http = createVendorClient({ signal, now, sleep, retryDelay: connector.retryDelay });
  const options = connector.options.parse({ ...sentry.options, ...overrides });
  /** What a hub would remember. */
  const refs = new Map();
  const context = { options, http, now, signal, known: async () => refs };

  /** Reads a whole window that ends just after now, and returns its observations. */
  async function read({ stream = "issues", from = NOON - DAY } = {}) {
    const window = { stream, purpose: "poll", from, to: now() + 1 };
    const observations = [];
    let token: string | undefined;
    do {
      const page = await connector.read(context, window, token);
      observations.push(...page.records.flatMap((record) => connector.normalize(record, { options })));
      token = page.next;
    } while (token);
    for (const { ref } of observations) refs.set(ref.key, { ...refs.get(ref.key), ...ref });
    return observations;
  }

  return { sentry, connector, context, clock, waits, refs, read };
}
