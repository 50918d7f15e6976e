import { setTimeout as sleep } from "node:timers/promises";
import { sum } from "../collections.ts";
import type { Hub } from "../hub.ts";
import { itemCounts } from "../store/items.ts";
import { readQueue } from "./access.ts";

/** Other processes write to the same file and cannot call us, so waiting is a cheap read at this interval. */
const CHECK_EVERY = 200;

/** Calls `check` until it gives a value, the time is up or the signal aborts. It is called at least once. */
export async function waitFor<T>(
  ms: number,
  signal: AbortSignal | undefined,
  check: () => Promise<T | undefined>,
): Promise<T | undefined> {
  const deadline = performance.now() + ms;
  for (;;) {
    const found = await check();
    const left = deadline - performance.now();
    if (found !== undefined || left <= 0) return found;
    await sleep(Math.min(left, CHECK_EVERY), undefined, { signal }).catch(() => {});
    if (signal?.aborted) return undefined;
  }
}

/** A number that moves whenever any process writes to one of the project's items. */
export async function changeCursor(hub: Hub, project: string | undefined): Promise<number> {
  return sum(await readQueue(hub, (tx) => itemCounts(tx, project)), ({ revision }) => revision);
}
