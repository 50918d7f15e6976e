import { fixOf } from "../queue/fixes.ts";
import { notify } from "../queue/notices.ts";
import { moveTo } from "../queue/transitions.ts";
import { agedReachMark, BASELINE, canEscalate, escalation, surgeOf } from "../rules/escalation.ts";
import { hasFix } from "../rules/lifecycle.ts";
import { isWatched, type Policy } from "../rules/policy.ts";
import { acrossSources } from "../rules/reach.ts";
import { isRegression, type Regression, shipmentOf } from "../rules/regression.ts";
import { addEvent, THE_HUB } from "../store/events.ts";
import { updateItem } from "../store/items.ts";
import type { Item, Tx } from "../store/tables.ts";
import { startOfHour, talliesOf } from "../store/tallies.ts";
import { quoted } from "../text.ts";
import { HOUR, toIso } from "../time.ts";
import type { Fresh } from "./sightings.ts";

/** Reopens the item if one of these sightings contradicts its fix, and says which did. */
export async function reopenIfRegressed(
  tx: Tx,
  item: Item,
  sightings: Fresh[],
  policy: Policy,
  now: number,
): Promise<{ item: Item; cause: Fresh } | undefined> {
  if (!hasFix(item.status) || sightings.length === 0) return undefined;
  const fix = await fixOf(tx, item);
  const cause = sightings.find(({ occurredAt, report: { release, environment }, arrival }) =>
    isRegression(fix, { occurredAt, release, environment, polled: arrival.door.stream !== undefined }, policy),
  );
  if (!cause) return undefined;

  const data: Regression = {
    was: item.status,
    closed_at: toIso(fix.item.closed_at),
    fixed_by: item.assignee_agent ?? undefined,
    fixed_in: shipmentOf(fix)?.release,
    occurred_at: toIso(cause.occurredAt),
    release: cause.report.release,
    environment: cause.report.environment,
  };
  const where = data.release ? ` in ${quoted(data.release)}` : "";
  const summary = `Seen again${where} at ${data.occurred_at}, after it was ${data.was} at ${data.closed_at}.`;
  const counted = await updateItem(tx, item, { regressions: item.regressions + 1 });
  const reopened = await moveTo(
    tx,
    counted,
    "open",
    { kind: "regression", by: THE_HUB, body: `[regressed] ${summary}`, data },
    now,
  );
  await notify(tx, "regression", reopened, summary, now);
  return { item: reopened, cause };
}

export async function escalateIfSurging(tx: Tx, item: Item, policy: Policy, now: number): Promise<Item> {
  const surge = canEscalate(item, now) ? await findSurge(tx, item, policy, now) : undefined;
  if (!surge) return updateItem(tx, item, agedReachMark(item, now));

  const raised = await updateItem(tx, item, { ...escalation(item, now), updated_at: now });
  const rose = raised.severity !== item.severity;
  const outcome = rose
    ? `Severity raised from ${item.severity} to ${raised.severity}.`
    : `Severity stays ${item.severity}.`;
  await addEvent(tx, item.id, { kind: "escalation", by: THE_HUB, body: `[escalated] ${surge}. ${outcome}` }, now);
  if (rose && raised.severity <= "p1")
    await notify(tx, "urgent", raised, `Raised to ${raised.severity}: ${surge}`, now);
  return raised;
}

async function findSurge(tx: Tx, item: Item, policy: Policy, now: number): Promise<string | undefined> {
  const tallies = (await talliesOf(tx, [item.id], now - BASELINE)).filter((t) => isWatched(policy, t.environment));
  const recentFrom = startOfHour(now) - HOUR;
  const recent = acrossSources(tallies, ({ hour, count }) => (hour >= recentFrom ? count : 0));
  const earlier = acrossSources(tallies, ({ hour, count }) => (hour < recentFrom ? count : 0));
  return surgeOf(item, { recent, earlier }, now);
}
