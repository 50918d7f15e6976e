import axe from "axe-core";
import { expect, onTestFinished } from "vitest";

/** Opens the dashboard. The test fails if the page throws, or does anything that its policy forbids. */
export async function visit(browser, hub, path = "/queue", settings = {}) {
  const page = await browser.newPage(settings);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (line) => /Content Security Policy/i.test(line.text()) && faults.push(line.text()));
  onTestFinished(() => expect(faults).toEqual([]));
  await page.goto(hub.url + path);
  return page;
}

export const titles = (page) => page.getByRole("table", { name: "Items" }).getByRole("link").allTextContents();
export const button = (within, name) => within.getByRole("button", { name, exact: typeof name === "string" });
export const section = (page, name) => page.getByRole("region", { name, exact: true });
/** For `expect.poll`: the text of an element, with its white space evened out. */
export const textOf = (locator) => async () => (await locator.innerText()).replace(/\s+/g, " ");

export async function choose(page, menu, choice) {
  await button(page, menu).click();
  await page.getByRole("menu").getByText(choice, { exact: true }).click();
  await page.getByRole("menu").waitFor({ state: "detached" });
}

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

export async function violations(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
  );
}
