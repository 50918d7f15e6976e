import { onTestFinished } from "vitest";
import { controlledClock, startTestHub } from "../hub.ts";
import { MINUTE } from "./driver.ts";
import { startPostHog } from "./stand-in.ts";

/** A real hub with one source, `ph`, that reads a stand-in PostHog. */
export async function hubWithPostHog({ options, ...source } = {}) {
  const clock = controlledClock();
  const posthog = await startPostHog({ now: clock });
  onTestFinished(() => posthog.close());
  const ph = { connector: "posthog", project: "shop", options: { ...posthog.options, ...options }, ...source };
  const hub = await startTestHub({ clock, config: { sources: { ph } } });

  /** Moves the clock on and polls, which must succeed. Gives the items. */
  async function pollAfter(ms = 5 * MINUTE) {
    clock.advance(ms);
    const { ok, error } = await hub.poll("ph");
    if (!ok) throw new Error(error);
    return hub.items();
  }

  const brief = async ({ id }) => (await hub.call("get_feedback", { id })).text;
  return { clock, posthog, hub, pollAfter, brief };
}
