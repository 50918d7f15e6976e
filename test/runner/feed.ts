import { defineConnector, z } from "loopback-hub";
import { DAY } from "../../src/hub/time.ts";
import { controlledClock, startTestHub } from "../support/hub.ts";

/** A source that answers from memory, two records a page. `before` runs ahead of each read, and may throw or stall. */
export function memoryFeed({ name = "feed", schedule = "*/5 * * * *", ...parts } = {}) {
  const records = [];
  const feed = {
    reads: [],
    before: undefined,
    add: (title, at) => records.push({ title, at }),
  };
  const connector = defineConnector({
    name: "memory",
    options: z.object({}),
    async read(context, window, token) {
      feed.reads.push({ ...window, token });
      await feed.before?.({ ...window, token }, context);
      const left = records.filter(({ at }) => at >= window.from && at < window.to).slice(Number(token ?? 0));
      return { records: left.slice(0, 2), next: left.length > 2 ? String(Number(token ?? 0) + 2) : undefined };
    },
    normalize: ({ title, at }) => ({
      ref: { key: title },
      report: { title: title.trim(), occurred_at: new Date(at).toISOString() },
    }),
    ...parts,
  });
  const source = { name, project: "shop", connector, options: {}, schedule, sinceMs: 14 * DAY, writeBack: false };
  return Object.assign(feed, { source });
}

export async function hubWithFeed(parts) {
  const [clock, feed] = [controlledClock(), memoryFeed(parts)];
  const hub = await startTestHub({ clock, sources: [feed.source] });
  const health = async () => (await hub.request("GET", "/sources")).body.sources[0];
  return { clock, feed, hub, health };
}

export const titles = async (hub) => (await hub.items()).map(({ title }) => title).sort();

export const never = () => new Promise(() => {});
