import { httpClient } from "../support/hub.ts";

/** Runs `demo` in a home from binary.ts, and resolves once it has printed its addresses. */
export async function startDemo(home, ...args) {
  const running = home.start("demo", "--json", "--no-open", ...args);
  const { output } = running;
  const { hub, shop, ...rest } = await new Promise((resolve, reject) => {
    running.child.stdout.on("data", () => output.stdout.endsWith("}\n") && resolve(JSON.parse(output.stdout)));
    running.exited.then(({ stderr }) => reject(new Error(`The demo did not start: ${stderr}`)));
  });
  return { ...running, ...rest, hub: httpClient(hub), shop: httpClient(shop) };
}
