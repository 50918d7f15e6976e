import type { Hub } from "../hub/hub.ts";
import { replaceSubscriptions } from "../hub/store/outbox.ts";
import type { Destination } from "../sources/outbox/deliver.ts";
import { webhookTo } from "../sources/outbox/webhook.ts";
import { writeBackTo } from "../sources/outbox/write-back.ts";
import { registerSources } from "../sources/runner/standing.ts";
import type { Source } from "../sources/source.ts";
import type { Config } from "./config/load.ts";
import { outcomesTo } from "./monitoring/posthog.ts";

/** Makes the database's sources and subscriptions those of this config, and returns where the outbox sends. */
export async function connectBridge(hub: Hub, config: Config, sources: Source[]): Promise<Destination[]> {
  const destinations = [
    ...sources.filter(({ writeBack }) => writeBack).map(writeBackTo),
    ...config.webhooks.map(webhookTo),
    ...(config.monitoring.posthog ? [outcomesTo(config.monitoring.posthog)] : []),
  ];
  await registerSources(hub, sources);
  await hub.db.write((tx) =>
    replaceSubscriptions(
      tx,
      destinations.flatMap(({ subscriptions }) => subscriptions),
    ),
  );
  return destinations;
}
