import { Conflict } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { type Claimant, claim, isClaimed, renewal } from "../rules/claims.ts";
import type { ItemFilter } from "../schema/requests.ts";
import { addEvent } from "../store/events.ts";
import { findItem, updateItem } from "../store/items.ts";
import { nextWorkableItem } from "../store/listing.ts";
import type { Item, Tx } from "../store/tables.ts";
import { oneLine } from "../text.ts";
import { MINUTE } from "../time.ts";
import { brieflyAwait, readQueue, requireItem, writeQueue } from "./access.ts";
import { waitFor } from "./waiting.ts";

type NamedClaimant = Claimant & { agent: string };

export function claimItem(hub: Hub, id: string, claimant: NamedClaimant, force: boolean): Promise<Item> {
  return writeQueue(hub, async (tx, now) => {
    const item = await requireItem(tx, id);
    if (item.duplicate_of) throw new Conflict(`${id} was merged into ${item.duplicate_of}. Claim that item instead.`);
    return take(tx, item, claimant, force, now);
  });
}

/** Takes the best item that nobody is working on, waiting up to `waitMs` for one. */
export function claimNext(
  hub: Hub,
  filter: ItemFilter,
  claimant: NamedClaimant,
  waitMs: number,
  signal?: AbortSignal,
): Promise<Item | undefined> {
  return waitFor(waitMs, signal, async () => {
    if (!(await readQueue(hub, (tx) => nextWorkableItem(hub.db, tx, filter)))) return undefined;
    return writeQueue(hub, async (tx, now) => {
      // Another agent may have been quicker, so the choice is made again under the lock.
      const item = await nextWorkableItem(hub.db, tx, filter);
      return item && take(tx, item, { ...claimant, claimId: undefined }, false, now);
    });
  });
}

/** Renews the lease of a holder who is only reading. */
export async function keepClaimAlive({ db, clock }: Hub, item: Item, claimant: Claimant): Promise<void> {
  const { claim_expires_at } = renewal(item, claimant, clock());
  if (!claim_expires_at || claim_expires_at - (item.claim_expires_at ?? 0) < MINUTE) return;
  const renewed = db.write(async (tx) => {
    const current = await findItem(tx, item.id);
    if (current) await updateItem(tx, current, renewal(current, claimant, clock()));
  });
  await brieflyAwait(renewed);
}

async function take(tx: Tx, item: Item, claimant: NamedClaimant, force: boolean, now: number): Promise<Item> {
  const claimed = await updateItem(tx, item, { ...claim(item, claimant, force, now), updated_at: now });
  if (claimed.claim_id !== item.claim_id) {
    const body = `[${isClaimed(item, now) ? "force-claimed" : "claimed"} by ${oneLine(claimant.agent)}]`;
    await addEvent(tx, item.id, { kind: "claim", by: { role: "agent", name: claimant.agent }, body }, now);
  }
  return claimed;
}
