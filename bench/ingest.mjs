// Reports stored a second, and the time that a list takes meanwhile. Each figure is the median of three rounds.
import { setTimeout as sleep } from "node:timers/promises";
import { newHome, onEachDatabase, pin, quantile, rssMb, serve, timed, times } from "./support.mjs";

const ROUND_MS = 4000;
const BATCH = 100;
const stack = `TypeError: card is undefined\n${times(8, (depth) => `    at step${depth} (/app/src/cart.js:${depth + 1}:7)`).join("\n")}`;
const crash = (number) => ({
  ...pin(number),
  project: "app-0",
  source: "ios",
  reporter: "system",
  route: "/cart",
  error: { stack },
});

let made = 0;
const LOADS = {
  "single reports": { connections: 32, make: () => pin(made++) },
  "batches of 100": { connections: 4, make: () => times(BATCH, () => pin(made++)) },
  "one error, singly": { connections: 32, make: () => crash(made++) },
  "one error, in batches": { connections: 4, make: () => times(BATCH, () => crash(made++)) },
};

async function oneRound(hub, { connections, make }) {
  const [before, start, reads] = [made, performance.now(), []];
  const isOn = () => performance.now() - start < ROUND_MS;
  const writer = async () => {
    while (isOn()) await hub.send("/ingest", make());
  };
  const reader = async () => {
    for (; isOn(); await sleep(20))
      reads.push(await timed(() => hub.send("/feedback?view=pins&project=app-1&route=/page-7")));
  };
  await Promise.all([reader(), ...times(connections, writer)]);
  return { rate: (made - before) / ((performance.now() - start) / 1000), reads };
}

export async function measure() {
  const byDatabase = await onEachDatabase(async (flags) => {
    const hub = await serve(newHome(), ...flags);
    const rounds = Object.keys(LOADS).map(() => []);
    for (let turn = 0; turn < 3; turn++) {
      for (const [place, load] of Object.values(LOADS).entries()) rounds[place].push(await oneRound(hub, load));
    }
    const memory = rssMb(hub.pid);
    await hub.stop();
    return rounds.map((runs, place) => ({
      load: Object.keys(LOADS)[place],
      "a second": quantile(
        runs.map(({ rate }) => rate),
        0.5,
      ),
      "read p99 ms": quantile(
        runs.flatMap(({ reads }) => reads),
        0.99,
      ),
      "final RSS MB": memory,
    }));
  });
  return Object.entries(byDatabase).flatMap(([database, rows]) => rows.map((row) => ({ database, ...row })));
}
