import { staleSources } from "../../queue/source-health.ts";
import { VERSION } from "../../version.ts";
import type { Routes } from "../server.ts";

export const healthRoutes: Routes = (app, { hub }) => {
  app.get("/health", async (request, reply) => {
    const error = hub.db.fault ?? hub.blobs.fault;
    const stale = request.isOperator ? await staleSources(hub) : [];
    const health = { ok: !error, name: "loopback-hub", version: VERSION, error };
    return reply.code(error ? 503 : 200).send({ ...health, ...(stale.length > 0 && { stale_sources: stale }) });
  });
};
