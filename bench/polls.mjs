// A first poll of the stand-in vendors at two sizes, then one that finds nothing new. The time includes the stand-in's own.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterwards, fromTests, newHome, round, rssMb, run, serve, timed, wordFor } from "./support.mjs";

const HOUR = 3_600_000;
/** Spreads `count` things over the ten days up to an hour ago. The first is the newest. */
const timeOf = (place, count) => Math.round(Date.now() - HOUR - (place / count) * 240 * HOUR);

const VENDORS = {
  async sentry(issues) {
    const vendor = await (await fromTests("sentry/stand-in.ts")).startSentry();
    for (let place = 0; place < issues; place++)
      vendor.record({ error: `TypeError: no ${wordFor(place)}`, at: timeOf(place, issues) });
    return { vendor, options: vendor.options };
  },
  async posthog(events) {
    const vendor = await (await fromTests("posthog/stand-in.ts")).startPostHog();
    for (let place = 0; place < events; place++) {
      const at = timeOf(place, events);
      vendor.exception({
        error: { type: "TypeError", message: `no ${wordFor(Math.floor(place / 100))}` },
        at,
        arrivedAt: at,
      });
    }
    return { vendor, options: { ...vendor.options, signals: ["errors"] } };
  },
};

async function poll(home, vendor) {
  const before = vendor.requests.length;
  const { child, exited } = run(home, "poll");
  let peak = 0;
  const watch = setInterval(() => {
    try {
      peak = Math.max(peak, rssMb(child.pid));
    } catch {
      // It has just exited.
    }
  }, 500);
  const ms = await timed(() => exited).finally(() => clearInterval(watch));
  if (child.exitCode !== 0) throw new Error(`The poll failed: ${child.stderr.read()}`);
  return { seconds: round(ms / 1000), requests: vendor.requests.length - before, peak };
}

export async function measure() {
  const rows = [];
  for (const [connector, size] of [
    ["sentry", 1000],
    ["sentry", 10_000],
    ["posthog", 10_000],
    ["posthog", 100_000],
  ]) {
    const { vendor, options } = await VENDORS[connector](size);
    afterwards(vendor.close);
    const home = newHome();
    mkdirSync(join(home, ".loopback"));
    writeFileSync(
      join(home, ".loopback/config.json"),
      JSON.stringify({ sources: { prod: { connector, project: "shop", options } } }),
    );
    const [first, quiet] = [await poll(home, vendor), await poll(home, vendor)];

    const hub = await serve(newHome(), "--db", join(home, ".loopback/loopback.db"));
    const { total, items } = JSON.parse(await hub.send("/feedback?view=list&sort=last_seen&limit=1"));
    const oldest = JSON.parse(await hub.send(`/feedback?view=list&sort=last_seen&offset=${total - 1}`)).items[0];
    rows.push({
      ...{ connector, size, items: total, seconds: first.seconds, requests: first.requests, "peak RSS MB": first.peak },
      "newest first": items[0].created_at <= oldest.created_at,
      "quiet poll's requests": quiet.requests,
    });
  }
  return rows;
}
