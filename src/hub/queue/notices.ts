import { announce } from "../store/outbox.ts";
import type { Item, Tx } from "../store/tables.ts";
import { toIso } from "../time.ts";

export const NOTICE_EVENTS = ["urgent", "regression", "verified", "source_failing"] as const;
export type NoticeEvent = (typeof NOTICE_EVENTS)[number];

/** Something that people may want to be told. It is the body of an outgoing webhook. */
export interface Notice {
  event: NoticeEvent;
  at: string;
  summary: string;
  item?: Pick<Item, "id" | "project" | "title" | "type" | "severity" | "status" | "source" | "occurrences">;
  source?: string;
}

export function noticeTopic(event: NoticeEvent): string {
  return `notice:${event}`;
}

export function notify(tx: Tx, event: NoticeEvent, about: Item | string, summary: string, now: number): Promise<void> {
  const notice: Notice = { event, at: toIso(now), summary };
  if (typeof about === "string") return announce(tx, noticeTopic(event), about, { ...notice, source: about }, now);
  const { id, project, title, type, severity, status, source, occurrences } = about;
  const item = { id, project, title, type, severity, status, source, occurrences };
  return announce(tx, noticeTopic(event), id, { ...notice, item }, now);
}
