// Median milliseconds for each read, in a queue of 10,000 items and then of a million. Set ITEMS for another size.
import { newHome, onEachDatabase, quantile, round, serve, smallPin, timed, times, wordFor } from "./support.mjs";

const SMALL = 10_000;
const LARGE = Number(process.env.ITEMS ?? 1_000_000);
const SAMPLES = 200;

const project = (turn) => `app-${turn % 5}`;
const READS = {
  list: (hub, turn) => hub.send(`/feedback?project=${project(turn)}&status=open`),
  "list, every project": (hub) => hub.tool("list_feedback", {}),
  pins: (hub, turn) => hub.send(`/feedback?view=pins&limit=30&project=${project(turn)}&route=/page-7`),
  stats: (hub) => hub.tool("get_stats", {}),
  "claim next": (hub, turn) => hub.tool("claim_feedback", { project: project(turn), agent: "bench" }),
  "search, one match": (hub, turn) => hub.tool("list_feedback", { query: `"the ${wordFor(5000 + turn * 17)} panel"` }),
};

async function readTimes(hub) {
  const medians = {};
  for (const [name, read] of Object.entries(READS)) {
    const samples = [];
    for (let turn = 0; turn < SAMPLES; turn++) samples.push(await timed(() => read(hub, turn)));
    medians[name] = quantile(samples.slice(SAMPLES / 2), 0.5);
  }
  return medians;
}

export async function measure() {
  const byDatabase = await onEachDatabase(async (flags, onServer) => {
    const hub = await serve(newHome(), ...flags);
    let made = 0;
    async function grownTo(size) {
      const writer = async () => {
        while (made < size)
          await hub.send(
            "/ingest",
            times(Math.min(1000, size - made), () => smallPin(made++)),
          );
      };
      await Promise.all(times(2, writer));
      // Autovacuum would have done this during a queue's real, slower growth.
      await onServer?.("vacuum analyze");
      return readTimes(hub);
    }
    const [small, large] = [await grownTo(SMALL), await grownTo(LARGE)];
    await hub.stop();
    return Object.keys(READS).map((read) => ({
      read,
      [`ms at ${SMALL}`]: small[read],
      [`ms at ${LARGE}`]: large[read],
      ratio: round(large[read] / small[read]),
    }));
  });
  return Object.entries(byDatabase).flatMap(([database, rows]) => rows.map((row) => ({ database, ...row })));
}
