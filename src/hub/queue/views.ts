import { type WithoutNulls, withoutNulls } from "../collections.ts";
import type { Report } from "../schema/report.ts";
import type { Links } from "../schema/requests.ts";
import type { Resolution } from "../schema/vocabulary.ts";
import type { Event, Item } from "../store/tables.ts";
import { toIso } from "../time.ts";

type Shown =
  "id" | "project" | "title" | "type" | "severity" | "status" | "source" | "reporter" | "route" | "dom_selector";
type Tracked = "assignee_agent" | "occurrences" | "regressions" | "verified_by" | "duplicate_of" | "fixed_in";
type Dated = "created_at" | "updated_at" | "first_seen_at" | "last_seen_at";

/** What the item's own row says, as it appears on the wire. */
export interface ItemSummary extends WithoutNulls<Pick<Item, Shown | Tracked>>, Record<Dated, string> {
  users?: number;
  resolution?: Resolution;
  links: Links;
}

export function summaryOf(item: Item): ItemSummary {
  const { id, project, title, type, severity, status, source, reporter, route, dom_selector } = item;
  const { assignee_agent, occurrences, regressions, verified_by, duplicate_of, fixed_in } = item;
  return withoutNulls({
    ...{ id, project, title, type, severity, status, source, reporter, route, dom_selector },
    ...{ assignee_agent, occurrences, regressions, verified_by, duplicate_of, fixed_in },
    users: item.users || null,
    resolution: status === "verified" || status === "wontfix" ? status : null,
    links: JSON.parse(item.links) as Links,
    created_at: toIso(item.created_at),
    updated_at: toIso(item.updated_at),
    first_seen_at: toIso(item.first_seen_at),
    last_seen_at: toIso(item.last_seen_at),
  });
}

export type ItemView = ItemSummary & Omit<Report, keyof ItemSummary>;

/** The item with one report's evidence. Where both have a field, people may have edited the item's. */
export function viewOf(item: Item, report: Report): ItemView {
  const { route: _route, dom_selector: _selector, ...evidence } = report;
  const summary = summaryOf(item);
  return { ...summary, ...evidence, ...summary };
}

export type Pin = Pick<
  ItemSummary,
  Exclude<Shown, "source" | "reporter"> | "assignee_agent" | "created_at" | "updated_at"
> & {
  links: Pick<Links, "pr_url">;
};

/** All that a page may know of the items on it. */
export function pinOf(item: Item): Pin {
  const {
    id,
    project,
    route,
    title,
    type,
    severity,
    status,
    assignee_agent,
    dom_selector,
    links,
    created_at,
    updated_at,
  } = summaryOf(item);
  const pin = { id, project, route, title, type, severity, status, assignee_agent, dom_selector };
  return { ...pin, links: { pr_url: links.pr_url }, created_at, updated_at };
}

export type Comment = WithoutNulls<Pick<Event, "id" | "author" | "role" | "token" | "kind" | "body">> & {
  created_at: string;
};

export function commentOf({ id, at, author, role, token, kind, body }: Event): Comment {
  return withoutNulls({ id, created_at: toIso(at), author, role, token, kind, body });
}

export interface Page<Row> {
  total: number;
  count: number;
  offset: number;
  items: Row[];
  has_more: boolean;
  next_offset?: number;
}

export function pageOf<Row>(items: Row[], offset: number, total: number): Page<Row> {
  const end = offset + items.length;
  return { total, count: items.length, offset, items, has_more: end < total, ...(end < total && { next_offset: end }) };
}
