import type { Event, EventKind, Role, Tx } from "./tables.ts";

export interface Author {
  role: Role;
  name: string;
  token?: string;
}

export const THE_HUB: Author = { role: "hub", name: "loopback" };

export interface NewEvent {
  kind: EventKind;
  by: Author;
  body: string;
  data?: object;
}

export async function addEvent(tx: Tx, itemId: string, { kind, by, body, data }: NewEvent, now: number): Promise<void> {
  const event = { item_id: itemId, at: now, kind, role: by.role, author: by.name, token: by.token ?? null, body };
  await tx
    .insertInto("events")
    .values({ ...event, data: data ? JSON.stringify(data) : null })
    .execute();
}

/** Oldest first. */
export function eventsOf(tx: Tx, itemId: string): Promise<Event[]> {
  return tx.selectFrom("events").selectAll().where("item_id", "=", itemId).orderBy("id").execute();
}

/** The data of the newest event of a kind that has any. */
export function latestData<Data>(events: Event[], kind: EventKind): Data | undefined {
  const data = events.findLast((event) => event.kind === kind && event.data)?.data;
  return data ? JSON.parse(data) : undefined;
}
