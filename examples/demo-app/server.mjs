// Fern & Kiln: a small shop with three things wrong with it, for trying the widget on.
//
//   node examples/demo-app/server.mjs [--port 4173] [--hub http://127.0.0.1:7077] [--host 127.0.0.1]
import { realpathSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { routes } from "./api.mjs";

const FILES = {
  "/": ["index.html", "text/html"],
  "/shop.css": ["shop.css", "text/css"],
  "/shop.js": ["shop.js", "text/javascript"],
  "/art.svg": ["art.svg", "image/svg+xml"],
};

const escapeAttribute = (text) => text.replace(/[&"<>]/g, (character) => `&#${character.charCodeAt(0)};`);

function send(response, status, type, body, headers = {}) {
  response.writeHead(status, { "content-type": `${type}; charset=utf-8`, "cache-control": "no-store", ...headers });
  response.end(body);
}

async function respond(request, response, settings) {
  const [path] = request.url.split("?");
  const route = routes[`${request.method} ${path}`];
  if (route) {
    const input = request.method === "POST" ? await json(request) : undefined;
    const { status = 200, body, headers } = route(input);
    send(response, status, "application/json", JSON.stringify(body), headers);
  } else if (Object.hasOwn(FILES, path)) {
    const [name, type] = FILES[path];
    const text = await readFile(new URL(`public/${name}`, import.meta.url), "utf8");
    const filled = text.replace(/%(hub|project)%/g, (_, key) => escapeAttribute(settings[key]));
    send(response, 200, type, filled);
  } else {
    send(response, 404, "text/plain", "Not found");
  }
}

/**
 * Starts the shop. Port 0 takes any free port.
 *
 * @param {{ port?: number, host?: string, hubUrl?: string, project?: string }} [options]
 * @returns {Promise<{ url: string, close(): Promise<void> }>}
 */
export async function startDemoApp({
  port = 4173,
  host = "127.0.0.1",
  hubUrl = "http://127.0.0.1:7077",
  project = "demo-shop",
} = {}) {
  const settings = { hub: hubUrl.replace(/\/+$/, ""), project };
  const server = createServer((request, response) => {
    respond(request, response, settings).catch((error) => send(response, 400, "text/plain", error.message));
  });
  await new Promise((resolve, reject) => server.once("error", reject).listen(port, host, resolve));
  return {
    url: `http://${host.includes(":") ? `[${host}]` : host}:${server.address().port}`,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}

function isRunDirectly() {
  try {
    return realpathSync(process.argv[1]) === fileURLToPath(import.meta.url);
  } catch {
    return false;
  }
}

if (isRunDirectly()) {
  const text = { type: "string" };
  const { values } = parseArgs({ options: { port: text, host: text, hub: text, project: text } });
  const port = values.port === undefined ? undefined : Number(values.port);
  const { url } = await startDemoApp({ port, host: values.host, hubUrl: values.hub, project: values.project });
  console.log(`The demo shop is at ${url}`);
}
