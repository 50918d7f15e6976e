import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/**
 * - `down`: the connection is cut before the hub hears anything.
 * - `lose-answer`: the hub does the work, and then the connection is cut.
 * - `hang`: nothing ever comes back.
 * - a status: something else answers in the hub's place, with a web page.
 */
export type Fault = "down" | "lose-answer" | "hang" | number | undefined;

export interface Seen {
  path: string;
  key: string | undefined;
  body: Buffer;
}

/** The way from a device to a real hub. It holds its port throughout, so an outage cannot hand the port to a stranger. */
export async function startNetwork(hub) {
  const network = { url: "", seen: [] as Seen[], fault: (_request: Seen): Fault => undefined };

  async function relay(request, response) {
    const seen = { path: request.url, key: request.headers["idempotency-key"], body: await buffer(request) };
    network.seen.push(seen);
    const fault = network.fault(seen);
    if (fault === "hang") return;
    if (fault === "down") return response.destroy();
    if (typeof fault === "number") return response.writeHead(fault).end("<h1>Sign in to this Wi-Fi</h1>");

    const { host: _host, connection: _connection, expect: _expect, ...headers } = request.headers;
    const { status, bytes } = await hub.request(request.method, seen.path, { body: seen.body, headers });
    if (fault === "lose-answer") return response.destroy();
    response.writeHead(status, { "content-type": "application/json" }).end(bytes);
  }

  const server = createServer((request, response) => {
    // An idle connection that closes just as it is reused would be a fault that no test asked for.
    response.setHeader("connection", "close");
    relay(request, response).catch(() => response.destroy());
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  network.url = `http://127.0.0.1:${server.address().port}`;
  return network;
}

/** Each fault in turn, and then none. */
export function inTurn(...faults: Fault[]): () => Fault {
  return () => faults.shift();
}
