import { MINUTE } from "../../hub/time.ts";
import type { Connector } from "../connector.ts";
import { credentials } from "./checks/credentials.ts";
import { future, late, malformed, ties, twice } from "./checks/records.ts";
import { endless, failures, rateLimit, twoRunners, unauthorized } from "./checks/trouble.ts";
import type { CheckName, ConnectorSuite } from "./contract.ts";
import type { Storage } from "./storage.ts";
import { type Check, Trial } from "./trial.ts";

const CHECKS: Record<CheckName, Check> = {
  ...{ twice, failures, ties, late, future, malformed },
  ...{ rateLimit, unauthorized, endless, twoRunners, credentials },
};

/** `describeConnector`, on whichever database `storage` makes. */
export function describeConnectorOn(
  storage: () => Promise<Storage>,
  connector: Connector,
  suite: ConnectorSuite,
): void {
  const { test, standIn, skip = {} } = suite;
  if (typeof test !== "function" || typeof standIn !== "function") {
    throw new TypeError("describeConnector needs { test, standIn }, where test comes from node:test or vitest.");
  }
  if (!connector.read) throw new TypeError(`The kit tests polling, and the ${connector.name} connector has no read().`);
  for (const [name, reason] of Object.entries(skip)) {
    if (!(name in CHECKS))
      throw new TypeError(`There is no check "${name}". Checks: ${Object.keys(CHECKS).join(", ")}.`);
    if (typeof reason !== "string" || !reason.trim()) throw new TypeError(`Say in words why "${name}" is skipped.`);
  }

  for (const [name, { promise, run }] of Object.entries(CHECKS)) {
    const reason = skip[name as CheckName];
    test(
      `${connector.name} [${name}] ${promise}${reason ? ` (skipped: ${reason})` : ""}`,
      { timeout: 5 * MINUTE, skip: reason !== undefined },
      () => run((work) => Trial.run(storage, connector, suite, work)),
    );
  }
}
