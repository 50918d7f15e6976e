// Fills an empty hub with 100,000 items, then times the dashboard's routes and the page itself.
//   CHROMIUM_PATH=/usr/bin/chromium node test/dashboard/measure.mjs http://127.0.0.1:7099
import { chromium } from "playwright-core";

const [hub] = process.argv.slice(2);
const WORDS = "cart checkout coupon payment search profile upload invoice session image".split(" ");
const RUNS = 7;

async function call(path, body) {
  const response = await fetch(hub + path, body && { method: "POST", body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return response.json();
}

const times = {};
async function time(name, work) {
  const started = performance.now();
  await work();
  times[name] = [...(times[name] ?? []), Math.round(performance.now() - started)];
}

const report = (n) => ({
  project: ["shop", "api", "shop-ios", "admin", "docs"][n % 5],
  title: `TypeError in ${WORDS[(n >> 5) % 10]} handler ${n}`,
  source: ["sentry", "posthog", "ios", "ci"][(n >> 1) % 4],
  ...{ fingerprint: `f${n}`, reporter: "system", severity: `p${(n >> 3) % 4}`, type: ["ui", "backend", "ux"][n % 3] },
  occurred_at: new Date(Date.now() - ((n * 7919) % 1_209_600) * 1000).toISOString(),
  error: { type: "TypeError", frames: [{ file: "src/app.ts", function: `f${n}`, in_app: true }] },
});

if ((await call("/overview")).total > 0) throw new Error("Give it a hub with an empty database of its own.");
for (let start = 0; start < 100_000; start += 1000) {
  await call(
    "/ingest",
    Array.from({ length: 1000 }, (_, place) => report(start + place)),
  );
}

const list = (query) => `/feedback?view=list&status=open,triaged,in_progress,fixed&${query}`;
const routes = {
  "list: first page": list(""),
  "list: source and type": list("source=ios&type=ui"),
  "list: by occurrences": list("sort=occurrences"),
  "list: a word in 10% of items": list("query=coupon"),
  "list: a word in every item": list("query=typeerror"),
  "list: last page": list("offset=99950"),
  "overview: counts": "/overview?names=false",
  "overview: with names": "/overview",
  "trends: 50 items": `/trends?ids=${(await call(list(""))).items.map(({ id }) => id)}`,
};
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM_PATH });
for (let run = 0; run < RUNS; run++) {
  for (const [name, path] of Object.entries(routes)) await time(name, () => call(path));
  const page = await browser.newPage();
  async function step(name, act, text) {
    await time(`page: ${name}`, async () => {
      await act();
      await page.waitForFunction((wanted) => document.body?.textContent.includes(wanted), text);
    });
    await page.waitForTimeout(1000);
  }
  await step("first load", () => page.goto(`${hub}/queue`, { waitUntil: "commit" }), "1–50 of");
  const title = `Fresh report ${run}`;
  await step("a new report shows", () => call("/ingest", { project: "shop", severity: "p0", title }), title);
  await step("next page", () => page.keyboard.press("]"), "51–100 of");
  await page.getByLabel("Select all").click();
  await page.getByRole("button", { name: "Set status" }).click();
  await step("status of 50 items", () => page.getByRole("menu").getByText("Triaged").click(), "Updated 50");
  await page.keyboard.press("j");
  await step("open an item", () => page.keyboard.press("Enter"), "Stack trace");
  await page.close();
}
await browser.close();

for (const [name, runs] of Object.entries(times)) {
  runs.sort((a, b) => a - b);
  console.log(`${name}: median ${runs[RUNS >> 1]} ms, slowest ${runs.at(-1)} ms`);
}
