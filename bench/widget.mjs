// The widget's size, and what it adds to each `console.log` and `fetch` in Chromium.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";
import { afterwards, fromTests, newHome, quantile, serve } from "./support.mjs";

/** Runs in the page, and gives microseconds a call. */
async function costs() {
  const each = async (count, call) => {
    const start = performance.now();
    for (let turn = 0; turn < count; turn++) await call(turn);
    return (1000 * (performance.now() - start)) / count;
  };
  return {
    "console.log, µs": await each(5000, (turn) => console.log("cart updated", { turn, total: 12.5 })),
    "fetch, µs": await each(200, async () => (await fetch("/api")).text()),
  };
}

export async function measure() {
  const size = gzipSync(readFileSync(new URL("../dist/widget/widget.js", import.meta.url)), { level: 9 }).length;
  const rows = [{ what: "first load, bytes gzipped", without: 0, with: size }];
  const { chromiumPath } = await fromTests("chromium.ts");
  if (!chromiumPath) return rows;

  const hub = await serve(newHome());
  // The driver would otherwise be sent every line, at far more than the cost being measured.
  const tags = { "/without": "", "/with": `<script src="${hub.url}/widget.js" data-project="shop"></script>` };
  const app = createServer(({ url }, response) =>
    response
      .setHeader("content-type", "text/html")
      .end(url in tags ? `<script>console.log = () => {}</script><body>${tags[url]}` : "ok"),
  ).listen(0, "127.0.0.1");
  await once(app, "listening");
  const browser = await chromium.launch({ executablePath: chromiumPath });
  afterwards(() => browser.close().then(() => app.close()));

  const runs = { without: [], with: [] };
  const page = await browser.newPage();
  for (let turn = 0; turn < 7; turn++) {
    for (const [name, results] of Object.entries(runs)) {
      await page.goto(`http://127.0.0.1:${app.address().port}/${name}`);
      results.push(await page.evaluate(costs));
    }
  }
  const median = (results, what) =>
    quantile(
      results.map((result) => result[what]),
      0.5,
    );
  return [
    ...rows,
    ...Object.keys(runs.with[0]).map((what) => ({
      what,
      without: median(runs.without, what),
      with: median(runs.with, what),
    })),
  ];
}
