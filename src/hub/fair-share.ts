import { setImmediate as nextTurn } from "node:timers/promises";

/** The longest that one piece of work should keep other requests waiting. */
const SLICE_MS = 8;

let sliceEndsAt: number | undefined;

/** Awaited between the steps of long work, it lets other requests in whenever this turn of the event loop has run long. */
export function giveWay(): Promise<void> | undefined {
  const now = performance.now();
  if (sliceEndsAt === undefined) {
    sliceEndsAt = now + SLICE_MS;
    setImmediate(() => {
      sliceEndsAt = undefined;
    });
  }
  return now > sliceEndsAt ? nextTurn() : undefined;
}
