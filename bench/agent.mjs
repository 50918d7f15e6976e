// The bytes that an agent reads to fix one crash from the stand-in Sentry, in each form that a client may show it.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterwards, fromTests, newHome, serve } from "./support.mjs";

const bytes = (value) => Buffer.byteLength(typeof value === "string" ? value : JSON.stringify(value));

export async function measure() {
  const sentry = await (await fromTests("sentry/stand-in.ts")).startSentry();
  afterwards(sentry.close);
  sentry.record({ error: "TypeError: card is undefined", release: "shop@2.4.0", count: 40, at: Date.now() - 60_000 });
  const home = newHome();
  mkdirSync(join(home, ".loopback"));
  const sources = { prod: { connector: "sentry", project: "shop", options: sentry.options } };
  writeFileSync(join(home, ".loopback/config.json"), JSON.stringify({ sources }));
  const hub = await serve(home);

  const claim = await hub.tool("claim_feedback", { project: "shop", agent: "bench", wait_seconds: 30 });
  const { id } = claim.structuredContent;
  const link = await hub.tool("link_change", { id, pr_url: "https://example.com/shop/pull/7", commit: "9d03f1a" });
  const fix = await hub.tool("update_status", { id, status: "fixed" });
  const tools = bytes(await hub.rpc("tools/list", {}));
  const replies = Object.entries({ claim, link, fix }).map(([step, { content, structuredContent }]) => ({
    step,
    text: bytes(content[0].text),
    structured: bytes(structuredContent),
  }));
  return [{ step: "tools/list, once", text: tools, structured: tools }, ...replies];
}
