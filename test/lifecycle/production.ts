import { onTestFinished } from "vitest";
import { HOUR, MINUTE } from "../../src/hub/time.ts";
import { controlledClock, startTestHub } from "../support/hub.ts";
import { startPostHog } from "../support/posthog/stand-in.ts";
import { startSentry } from "../support/sentry/stand-in.ts";

const FRAME = { file: "src/cart.js", line: 18, function: "pay", in_app: true };
export const ERROR = { type: "TypeError", message: "card is undefined", frames: [FRAME] };

/** One app that reports to a stand-in Sentry and a stand-in PostHog, and a hub that polls both, all on one clock. */
export async function startProduction({ writeBack = false, config, folder } = {}) {
  const clock = controlledClock();
  const [sentry, posthog] = [await startSentry({ now: clock }), await startPostHog({ now: clock })];
  onTestFinished(() => Promise.all([sentry.close(), posthog.close()]));
  const sources = {
    sentry: { connector: "sentry", project: "shop", writeBack, options: sentry.options },
    posthog: { connector: "posthog", project: "shop", writeBack, options: { ...posthog.options, signals: ["errors"] } },
  };
  const open = (settings) => startTestHub({ clock, config: { ...config, sources }, folder, ...settings });

  const production = {
    ...{ clock, sentry, posthog, hub: await open() },

    /** Both vendors see the failure, and each spells the release in its own way. Gives their issues' ids. */
    fail({
      version = "1.0.0",
      at = clock(),
      arrivesAt = Math.max(at, clock()),
      environment = "production",
      count = 1,
    } = {}) {
      const frames = [{ filename: "app:///src/cart.js", lineNo: 18, function: "pay", inApp: true }];
      const error = `${ERROR.type}: ${ERROR.message}`;
      return {
        sentryId: sentry.record({
          error,
          frames,
          release: version ? `com.shop@${version}+7` : undefined,
          at,
          arrivesAt,
          environment,
          count,
        }),
        posthogId: posthog.exception({
          error: ERROR,
          version: version ?? undefined,
          at,
          arrivedAt: arrivesAt,
          environment,
          count,
        }),
      };
    },

    use(version, count = 20) {
      sentry.traffic({ count, release: `com.shop@${version}+7` });
      posthog.traffic({ count: Math.ceil(count / 10), version, environment: "production" });
    },

    async poll(afterMs = 5 * MINUTE, options) {
      clock.advance(afterMs);
      return [await production.hub.poll("sentry", options), await production.hub.poll("posthog", options)];
    },

    /** Lets hours pass, in which `version` is in use if it is given. */
    async pass(hours, version) {
      for (let hour = 0; hour < hours; hour++) {
        if (version) production.use(version);
        if (hour % 6 === 5 || hour === hours - 1) await production.poll(HOUR);
        else clock.advance(HOUR);
      }
    },

    async item() {
      return production.hub.item((await production.hub.items({ sort: "occurrences" }))[0].id);
    },

    async restart() {
      await production.hub.close();
      production.hub = await open({ folder: production.hub.folder });
    },
  };
  return production;
}

/** The crash has been failing 40 times a day for two days, and an agent has just fixed it. */
export async function fixedInProduction(settings) {
  const production = await startProduction(settings);
  const { clock, hub } = production;
  let ids;
  for (let step = 80; step > 0; step--) ids = production.fail({ at: clock() - step * 36 * MINUTE });
  await production.poll();
  const { id } = (await hub.call("claim_feedback", { agent: "ada" })).data;
  await hub.call("link_change", { id, pr_url: "https://example.com/pr/7" });
  await hub.call("update_status", { id, status: "fixed", note: "Guarded the card" });
  clock.advance(MINUTE);
  return Object.assign(production, { id, ...ids });
}
