import { refresh } from "./cache.ts";
import { isReachable, request, withParams } from "./client.ts";

const WAIT_SECONDS = 25;
const RETRY_MS = 2000;
const REST_MS = { shortest: 500, longest: 10_000 };
/** While reports pour in, a tab rests this many times as long as its last refresh took, to leave the hub to them. */
const REST_FACTOR = 4;

const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** Keeps the page current for as long as it is open, across restarts of the hub. */
export async function followChanges(): Promise<never> {
  let cursor: string | undefined;
  for (;;) {
    // A browser has six connections to a host, so a tab that nobody is looking at gives its own back.
    while (document.hidden) await new Promise((go) => addEventListener("visibilitychange", go, { once: true }));
    const visible = new AbortController();
    addEventListener("visibilitychange", () => visible.abort(), { signal: visible.signal });
    try {
      const path = withParams("/changes", { after: cursor, wait: WAIT_SECONDS });
      const latest = String((await request<{ cursor: number }>(path, { signal: visible.signal })).cursor);
      const started = performance.now();
      if (latest !== cursor) await refresh();
      cursor = isReachable.get() ? latest : undefined;
      const rest = REST_FACTOR * (performance.now() - started);
      await sleep(Math.min(REST_MS.longest, Math.max(REST_MS.shortest, rest)));
    } catch {
      // With no cursor the next call answers at once, and all that failed meanwhile is read again.
      cursor = undefined;
      if (!visible.signal.aborted) await sleep(RETRY_MS);
    } finally {
      visible.abort();
    }
  }
}
