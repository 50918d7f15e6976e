/** A real hub whose one source, `shop-sentry`, is a stand-in Sentry. Both run on one controlled clock. */
import { onTestFinished } from "vitest";
import { controlledClock, startTestHub } from "../hub.ts";
import { startSentry } from "./stand-in.ts";

export async function hubWithSentry({ options = {}, source = {}, clock = controlledClock(), ...standIn } = {}) {
  const sentry = await startSentry({ now: clock, ...standIn });
  onTestFinished(() => sentry.close());
  const settings = { connector: "sentry", project: "shop", ...source, options: { ...sentry.options, ...options } };
  const hub = await startTestHub({ clock, config: { sources: { "shop-sentry": settings } } });

  /** Lets time pass first, since a window leaves out its last instant. */
  function pollAfter(ms = 60_000, how = {}) {
    clock.advance(ms);
    return hub.poll("shop-sentry", how);
  }

  async function titled(title) {
    const { id } = (await hub.items()).find((item) => item.title === title);
    return hub.item(id);
  }

  return { hub, sentry, clock, pollAfter, titled };
}
