import { groupBy } from "../collections.ts";
import { newId } from "../ids.ts";
import { notify } from "../queue/notices.ts";
import { newItem } from "../rules/lifecycle.ts";
import type { Policy } from "../rules/policy.ts";
import { reachOf } from "../rules/reach.ts";
import { isMuted } from "../rules/verification.ts";
import type { RefFacts } from "../schema/observation.ts";
import { addClues, dropOldClues } from "../store/clues.ts";
import { findItem, insertItem, updateItem } from "../store/items.ts";
import { latestEvidence } from "../store/occurrences.ts";
import { addUsers, findRef, insertRef, itemIdWithSignature, refsOf, updateRef } from "../store/refs.ts";
import { insertSearchText } from "../store/search.ts";
import type { Item, Ref, Tx } from "../store/tables.ts";
import { noteActivity } from "./activity.ts";
import { cluesIn } from "./clues.ts";
import { escalateIfSurging, reopenIfRegressed } from "./consequences.ts";
import type { Arrival } from "./prepare.ts";
import { type Fresh, freshSightings, storeSightings } from "./sightings.ts";
import { followUpstream } from "./upstream.ts";

export interface Recorded {
  /** Absent while the ref has no item: it is erased, closed upstream, or waiting for more users. */
  item?: Item;
  /** This arrival made the item. */
  created: boolean;
}

type Group = [Arrival, ...Arrival[]];

/** Stores arrivals, and all that follows from them, in the caller's transaction. Nothing else writes a report. */
export async function record(tx: Tx, arrivals: Arrival[], policy: Policy, now: number): Promise<Recorded[]> {
  const recorded = new Map<Arrival, Recorded>();
  const groups = [...groupBy(arrivals, ({ instance, ref }) => `${instance}\n${ref.key}`).values()];
  const plans = [];
  for (const group of groups) {
    const known = await findRef(tx, group[0].instance, group[0].ref.key);
    plans.push({ group, known, fresh: known?.erased ? [] : await freshSightings(tx, known, group) });
  }
  // Releases come first, since whether a failure contradicts a fix depends on the releases that came with it.
  await noteActivity(
    tx,
    plans.flatMap(({ fresh }) => fresh),
    policy,
  );

  let stale = false;
  for (const { group, known, fresh } of plans) {
    const { instance, ref } = group[0];
    const { item, created } = await recordRef(
      tx,
      stale ? await findRef(tx, instance, ref.key) : known,
      group,
      fresh,
      policy,
      now,
    );
    for (const [place, arrival] of group.entries()) recorded.set(arrival, { item, created: created && place === 0 });
    // A merge upstream moves refs that were read above.
    stale ||= group.some((arrival) => arrival.ref.mergedInto !== undefined);
  }
  return arrivals.map((arrival) => recorded.get(arrival) as Recorded);
}

async function recordRef(
  tx: Tx,
  known: Ref | undefined,
  group: Group,
  fresh: Fresh[],
  policy: Policy,
  now: number,
): Promise<Recorded> {
  if (known?.erased || (!known && fresh.length === 0)) return { created: false };
  const facts = combinedFacts(group);
  const before = known ?? (await insertRef(tx, blankRef(group[0], fresh[0] as Fresh)));
  const users = fresh.flatMap(({ user }) => user ?? []);
  const ref = advanced(before, group, facts, fresh, users.length > 0 ? await addUsers(tx, before.id, users) : 0);

  if (isMuted(before.state) && !isMuted(ref.state)) ref.unmuted_at = now;

  const holder = ref.item_id ?? (await itemToJoin(tx, ref, group));
  let item = holder ? await findItem(tx, holder) : undefined;
  const regression = item && (await reopenIfRegressed(tx, item, fresh, policy, now));
  await storeSightings(tx, before, ref, fresh, regression?.cause);

  const created = !item && isReady(ref, group);
  if (created) item = await openItem(tx, ref, group[0], before.sightings === 0 ? fresh[0] : undefined, now);
  if (item && !ref.item_id) ref.item_id = ref.home_item_id = item.id;
  await updateRef(tx, before, ref);
  if (!item) return { created: false };

  await addClues(tx, cluesIn(item, fresh));
  if (created) return { item, created };

  item = regression?.item ?? item;
  if (fresh.length > 0) await dropOldClues(tx, item.id);
  const reach = reachOf(await refsOf(tx, [item.id]));
  const grew = reach.occurrences > item.occurrences || reach.users > item.users;
  item = await updateItem(tx, item, reach);
  if (grew) item = await escalateIfSurging(tx, item, policy, now);
  return { item: await followUpstream(tx, item, before, ref, facts.mergedInto, now), created };
}

function combinedFacts([first, ...others]: Group): RefFacts {
  const given = others.flatMap(({ ref }) => Object.entries(ref).filter(([, value]) => value !== undefined));
  return { ...first.ref, ...Object.fromEntries(given) };
}

function blankRef({ instance, ref }: Arrival, { report, occurredAt }: Fresh): Parameters<typeof insertRef>[1] {
  return { instance, key: ref.key, source: report.source, first_seen_at: occurredAt, last_seen_at: occurredAt };
}

/** The ref once the group is counted. Counts and times only grow, so pages may land in any order. */
function advanced(ref: Ref, group: Group, facts: RefFacts, fresh: Fresh[], newUsers: number): Ref {
  const times = fresh.map(({ occurredAt }) => occurredAt);
  const totals = group.flatMap((arrival) => arrival.ref.total ?? []);
  return {
    ...ref,
    stream: ref.stream ?? group[0].door.stream ?? null,
    signature: ref.signature ?? group.find(({ joinsBy }) => joinsBy)?.joinsBy ?? null,
    url: facts.url ?? ref.url,
    label: facts.label ?? ref.label,
    memo: facts.memo ?? ref.memo,
    state: facts.state ?? ref.state,
    total: totals.length > 0 ? Math.max(ref.total ?? 0, ...totals) : ref.total,
    sightings: fresh.reduce((total, { added }) => total + added, ref.sightings),
    users: facts.users === undefined ? ref.users + newUsers : Math.max(ref.users, facts.users),
    first_seen_at: Math.min(ref.first_seen_at, facts.firstSeenAt ?? Infinity, ...times),
    last_seen_at: Math.max(ref.last_seen_at, facts.lastSeenAt ?? 0, ...times),
  };
}

async function itemToJoin(tx: Tx, ref: Ref, group: Group): Promise<string | undefined> {
  return ref.signature && isReady(ref, group) ? itemIdWithSignature(tx, group[0].project, ref) : undefined;
}

function isReady(ref: Ref, group: Group): boolean {
  return ref.state === "open" && ref.sightings > 0 && group.every(({ minUsers }) => ref.users >= minUsers);
}

async function openItem(tx: Tx, ref: Ref, { door }: Arrival, first: Fresh | undefined, now: number): Promise<Item> {
  const { report } = first ?? (await latestEvidence(tx, ref.id));
  const item = newItem(newId("fb", now), report, door.origin, reachOf([ref]), now);
  await insertItem(tx, item);
  await insertSearchText(tx, item, report, ref.label);
  if (item.severity <= "p1") await notify(tx, "urgent", item, `New ${item.severity} from ${item.source}`, now);
  return item;
}
