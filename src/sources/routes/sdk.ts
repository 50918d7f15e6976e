import type { FastifyRequest } from "fastify";
import { Invalid, Unauthorized } from "../../hub/errors.ts";
import type { AccessTable } from "../../hub/http/access.ts";
import { Allowance } from "../../hub/http/allowance.ts";
import { MB } from "../../hub/http/input.ts";
import type { Routes, Site } from "../../hub/http/server.ts";
import { checkedTraffic, noteTraffic } from "../../hub/intake/activity.ts";
import { type Door, prepare } from "../../hub/intake/prepare.ts";
import { takeIn } from "../../hub/intake/take-in.ts";
import { projectWithKey } from "../../hub/store/keys.ts";
import type { SdkDelivery, SdkEndpoint } from "../sdk-endpoint.ts";
import { originOf } from "./ingest.ts";
import { pushedRequest } from "./pushed.ts";

const LARGEST_DELIVERY = 20 * MB;
/** An SDK speaks for a whole server or office, and keeps sending through a storm. */
const EVENTS_A_MINUTE = 1200;

export function sdkAccess(endpoints: SdkEndpoint[]): AccessTable {
  return Object.fromEntries(
    endpoints.flatMap(({ routes }) => routes.map(({ method, path }) => [`${method} ${path}`, "sdk"])),
  );
}

export function sdkRoutes(endpoints: SdkEndpoint[]): Routes {
  return (app, site) => {
    const allowance = new Allowance(EVENTS_A_MINUTE, "SDK events", site.hub.clock);
    for (const { name, routes } of endpoints) {
      for (const { method, path, handle } of routes) {
        const handler = async (request: FastifyRequest): Promise<unknown> => {
          if (request.isAnonymous) allowance.spend(request.ip);
          const delivery = handle(await pushedRequest(request, site.hub.clock()));
          if (request.isAnonymous) allowance.spend(request.ip, Math.max(0, (delivery.observations?.length ?? 0) - 1));
          await store(site, name, request, delivery);
          return delivery.reply;
        };
        app.route({ method, url: path, handler, ...(method === "POST" && { bodyLimit: LARGEST_DELIVERY }) });
      }
    }
  };
}

async function store(
  { hub, log }: Site,
  source: string,
  request: FastifyRequest,
  delivery: SdkDelivery,
): Promise<void> {
  const { secret, observations = [], traffic = [] } = delivery;
  if (secret === undefined && observations.length + traffic.length === 0) return;
  const project = secret && (await hub.db.read((tx) => projectWithKey(tx, secret)));
  if (!project)
    throw new Unauthorized("This key is not one of this hub's. Run `loopback-hub keys <project>` for the right one.");

  const instance = `${source}-sdk/${project}`;
  const door: Door = {
    origin: originOf(request, `${source} SDK`),
    instance: () => instance,
    fixed: { project, source },
  };
  const arrivals = observations.flatMap((observation) => {
    try {
      return prepare(observation, door, hub.redactor, hub.clock());
    } catch (error) {
      if (!(error instanceof Invalid)) throw error;
      // An SDK cannot mend an event, and would drop its neighbours with it.
      log.warn({ source, project, issues: error.issues }, "An SDK's event held nothing to report");
      return [];
    }
  });
  if (arrivals.length > 0) await takeIn(hub, arrivals);
  const use = checkedTraffic(traffic, hub.redactor, hub.clock());
  if (use.length > 0) await hub.db.write((tx) => noteTraffic(tx, project, instance, use, hub.policy));
}
