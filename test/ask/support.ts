import { once } from "node:events";
import { createServer } from "node:net";
import { vi } from "vitest";

export const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 100 });

/** Waits until the hub lists the question, whether or not it is listening yet. */
export function openQuestion(hub, prompt) {
  return eventually(async () => {
    const { items } = (await hub.request("GET", "/questions")).body;
    const found = items.find((question) => prompt === undefined || question.prompt === prompt);
    if (!found) throw new Error("The question is not open.");
    return found;
  });
}

export const answer = (hub, id, feedback, more) =>
  hub.request("POST", `/questions/${id}/answer`, { json: { feedback, ...more } });

/** Calls feedback_loop, and gives the JSON of its reply. */
export async function loop(agent, args, options) {
  return JSON.parse((await agent.call("feedback_loop", { project_directory: "/srv/shop", ...args }, options)).text);
}
