import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { onTestFinished } from "vitest";

/** Takes what the real Sentry and PostHog SDKs send. Set `status` to refuse it. */
export async function startCollector() {
  const requests = [];
  const server = createServer(async (request, response) => {
    const bytes = await buffer(request);
    const body = String(request.headers["content-encoding"] === "gzip" ? gunzipSync(bytes) : bytes);
    requests.push({ path: request.url, headers: request.headers, body, status: collector.status });
    const results = request.url.includes("envelope")
      ? {}
      : Object.fromEntries(JSON.parse(body).batch.map(({ uuid }) => [uuid, { result: "ok" }]));
    response.writeHead(collector.status, { "content-type": "application/json" }).end(JSON.stringify({ results }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());

  const host = `127.0.0.1:${server.address().port}`;
  const collector = {
    status: 200,
    requests,
    sentry: { dsn: `http://publickey@${host}/7` },
    posthog: { key: "phc_monitoring", host: `http://${host}` },
    sentryItems: (type) =>
      requests
        .filter(({ path }) => path.includes("envelope"))
        .map(({ body }) => body.split("\n").map((line) => JSON.parse(line)))
        .flatMap(([, header, item]) => (header.type === type ? [item] : [])),
    postHogEvents: () =>
      requests.filter(({ path }) => !path.includes("envelope")).flatMap(({ body }) => JSON.parse(body).batch),
  };
  return collector;
}
