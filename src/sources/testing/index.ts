/** The connector kit, `loopback-hub/testing`. Everything exported here is a promise. */
import type { Connector } from "../connector.ts";
import type { ConnectorSuite } from "./contract.ts";
import { temporarySqlite } from "./storage.ts";
import { describeConnectorOn } from "./suite.ts";

export type { CheckName, ConnectorSuite, StandIn } from "./contract.ts";

/**
 * Declares the tests that every polling connector must pass. They run the hub's own runner and store.
 *
 * @example
 * import { test } from "node:test"; // or "vitest"
 * describeConnector(helpdesk, { test, standIn: startHelpdesk });
 */
export function describeConnector<Options, Raw>(connector: Connector<Options, Raw>, suite: ConnectorSuite): void {
  describeConnectorOn(temporarySqlite, connector as Connector, suite);
}
