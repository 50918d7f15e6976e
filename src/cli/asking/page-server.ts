import { setMaxListeners } from "node:events";
import type { AddressInfo } from "node:net";
import { explain, SetupError } from "../../hub/errors.ts";
import { ACCESS } from "../../hub/http/access.ts";
import { isLoopback } from "../../hub/http/origins.ts";
import { QUEUE_ROUTES } from "../../hub/http/routes/index.ts";
import { createHttpServer } from "../../hub/http/server.ts";
import type { Hub } from "../../hub/hub.ts";
import type { Tool } from "../../hub/mcp/tool.ts";
import { Receipts } from "../../hub/queue/receipts.ts";
import { SECOND } from "../../hub/time.ts";
import { ingestRoutes } from "../../sources/routes/ingest.ts";
import { hubUrl } from "../address.ts";
import type { Config } from "../config/load.ts";
import { createLog } from "../log.ts";
import { DIST } from "../paths.ts";

export interface PageServerOptions {
  host: string;
  port: number;
  config: Config;
  tools: Tool[];
  commandKey?: string;
}

export interface PageServer {
  url: string;
  stop(): Promise<void>;
}

/**
 * Stands in for a hub while a question is open, with the routes that need only the database, so that pins work too.
 * It knows no source, and it has no token, so it listens only on loopback.
 */
export async function servePage(hub: Hub, options: PageServerOptions): Promise<PageServer> {
  const { config, tools, commandKey } = options;
  const host = isLoopback(options.host) ? options.host : "127.0.0.1";
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const log = createLog(hub.redactor, "error");
  const app = await createHttpServer(
    { hub, log, receipts: new Receipts(hub), tools, commandKey, assets: DIST, stopping: stopping.signal },
    { access: ACCESS, needsToken: false, allowedOrigins: config.allowedOrigins, allowedHosts: config.allowedHosts },
    [...QUEUE_ROUTES, ingestRoutes],
  );
  try {
    await app.listen({ host, port: options.port });
  } catch (error) {
    await app.close();
    throw new SetupError(`Cannot serve the answer page (${explain(error)}). Check --host and --port.`);
  }
  return {
    url: hubUrl(host, (app.server.address() as AddressInfo).port),
    async stop() {
      stopping.abort();
      // A browser keeps spare connections on which it has sent nothing.
      const cutOff = setTimeout(() => app.server.closeAllConnections(), SECOND);
      await app.close();
      clearTimeout(cutOff);
    },
  };
}
