import { type BrowserContextOptions, chromium, type LaunchOptions } from "playwright-core";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { chromiumPath } from "./chromium.ts";

export const hasChromium = chromiumPath !== undefined;

if (!hasChromium) {
  const missing = "Chromium was not found. Install it, or set CHROMIUM_PATH.";
  if (process.env.CI) throw new Error(missing);
  process.stderr.write(`Skipping browser tests: ${missing}\n`);
}

export const launchBrowser = (options: LaunchOptions = {}) =>
  chromium.launch({ executablePath: chromiumPath, ...options });

/** Call inside `describe`. Shares one browser between its tests, and gives each test profiles of its own. */
export function useBrowser(options: LaunchOptions = {}) {
  let browser: Awaited<ReturnType<typeof launchBrowser>>;
  beforeAll(async () => {
    browser = await launchBrowser(options);
  });
  afterAll(() => browser?.close());

  async function newContext(settings: BrowserContextOptions = {}) {
    const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...settings });
    onTestFinished(() => context.close());
    return context;
  }
  return { newContext, newPage: async (settings?: BrowserContextOptions) => (await newContext(settings)).newPage() };
}
