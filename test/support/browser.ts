// Real Chromium for tests.
//
//   describe.skipIf(!hasChromium)("…", () => {
//     const browser = useBrowser();                 // one Chromium for the file
//     it("…", async () => {
//       const page = await browser.newPage();       // a fresh profile, closed when the test ends
//     });
//   });
//
// Set CHROMIUM_PATH if the browser is somewhere unusual.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type BrowserContextOptions, chromium, type LaunchOptions } from "playwright-core";
import { afterAll, beforeAll, onTestFinished } from "vitest";

const onPath = (name) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name));

const executablePath = [
  process.env.CHROMIUM_PATH,
  ...["chromium", "google-chrome", "chromium-browser"].flatMap(onPath),
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe",
].find((path) => path && existsSync(path));

export const hasChromium = executablePath !== undefined;

if (!hasChromium) {
  const missing = "Chromium was not found. Install it, or set CHROMIUM_PATH.";
  if (process.env.CI) throw new Error(missing);
  process.stderr.write(`Skipping browser tests: ${missing}\n`);
}

export const launchBrowser = (options: LaunchOptions = {}) => chromium.launch({ executablePath, ...options });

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
