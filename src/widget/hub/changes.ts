// Hearing of changes without using up the browser's six connections to the hub.
//
// Tabs share those six but cannot talk to each other: they may be on different origins, and plain-http origins have
// no Web Locks. So a hidden tab never holds a request open, and a visible one does only while it can see that
// another request still gets through. Otherwise it asks briefly, a little more often than once a second.
import { sleep, within } from "../util.ts";
import { type Client, explain } from "./client.ts";

const HOLD_SECONDS = 25;
const BRIEF_POLL_MS = 600;
/** Keeps a project under a flood of reports from making every page reload its pins without pause. */
const SETTLE_MS = 200;
const PROBE_MS = 500;
const CROWDED_MS = 60_000;
const MAX_RETRY_MS = 10_000;

export interface ChangeListener {
  /** If it rejects, the same change is offered again. */
  changed(): Promise<void>;
  /** Called after every attempt: with what went wrong, or with nothing. */
  attempted(problem?: string): void;
}

export async function watchChanges(client: Client, listener: ChangeListener): Promise<never> {
  let cursor = "";
  let crowdedUntil = 0;
  let failures = 0;
  let held: AbortController | undefined;
  document.addEventListener("visibilitychange", () => held?.abort());

  async function hold(): Promise<string> {
    const controller = new AbortController();
    held = controller;
    // A connection that died with a sleeping laptop or a change of network never answers.
    const deadline = setTimeout(() => controller.abort(), (HOLD_SECONDS + 10) * 1000);
    const answer = client.cursor(cursor, HOLD_SECONDS, controller.signal);
    within(PROBE_MS, client.cursor(cursor, 0)).then((gotThrough) => {
      if (gotThrough !== undefined) return;
      // The jitter keeps tabs that backed off together from all returning together.
      crowdedUntil = Date.now() + CROWDED_MS * (1 + Math.random());
      controller.abort();
    });
    try {
      return await answer;
    } catch (error) {
      if (controller.signal.aborted) return cursor;
      throw error;
    } finally {
      clearTimeout(deadline);
    }
  }

  for (;;) {
    try {
      const mayHold = cursor && !failures && !document.hidden && Date.now() > crowdedUntil;
      const latest = await (mayHold ? hold() : client.cursor(cursor, 0));
      const hasChanged = latest !== cursor || failures > 0;
      if (hasChanged) await listener.changed();
      cursor = latest;
      failures = 0;
      listener.attempted();
      await sleep(hasChanged ? SETTLE_MS : BRIEF_POLL_MS);
    } catch (error) {
      listener.attempted(explain(error));
      await sleep(Math.min(500 * 2 ** failures++, MAX_RETRY_MS));
    }
  }
}
