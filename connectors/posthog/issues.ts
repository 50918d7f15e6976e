import type { Change, KnownRef, RefFacts, UpstreamState } from "loopback-hub";
import { type Api, callProject, notPostHog, TOO_HEAVY } from "./api.ts";
import { readMemo } from "./memo.ts";
import { type Options, projectUrl } from "./options.ts";
import { DAY, type Fields, fieldsOf, isFields, iso, listOf, MINUTE, numberOf, textOf, timeOf } from "./values.ts";

export interface Issue {
  id: string;
  state: UpstreamState;
  name?: string;
  description?: string;
  severity?: string;
  firstSeenAt?: number;
  /** Within the span that was asked about, not over the issue's life. */
  users?: number;
}

const PAGE_SIZE = 100;
const LISTED_FOR = 14 * DAY;
const STATES = new Map<unknown, UpstreamState>([
  ["resolved", "resolved"],
  ["pending_release", "resolved"],
  ["archived", "archived"],
  ["suppressed", "suppressed"],
]);
const STATUSES: Record<Change["action"], string> = { resolve: "resolved", archive: "suppressed", reopen: "active" };

/** An issue's key is its id. Those of the other signals have a prefix, and nothing upstream to look up or change. */
function isIssue({ key }: KnownRef): boolean {
  return !key.includes(":");
}

function pathOf(id: string): string {
  return `error_tracking/issues/${encodeURIComponent(id)}/`;
}

export function issueUrl(options: Options, id: string): string {
  return `${projectUrl(options)}/error_tracking/${encodeURIComponent(id)}`;
}

function issueOf(fields: Fields): Issue {
  return {
    id: String(fields.id),
    state: STATES.get(fields.status) ?? "open",
    name: textOf(fields.name),
    description: textOf(fields.description),
    severity: textOf(fields.severity),
    firstSeenAt: timeOf(fields.first_seen),
    users: numberOf(fieldsOf(fields.aggregations).users),
  };
}

/**
 * One page of the issues with an event in a span. It reads as empty when PostHog finds it too heavy, or is too old to
 * have it, since issues can also be asked for one by one.
 */
export async function listIssues(
  api: Api,
  from: number,
  to: number,
  offset = 0,
): Promise<{ issues: Issue[]; more: boolean }> {
  const { body, status } = await callProject(api, "error_tracking/query/issues/", {
    json: {
      dateRange: { date_from: iso(from), date_to: iso(to) },
      status: "all",
      // The counts come from a query that cannot leave out test accounts, and this list must match it.
      filterTestAccounts: false,
      orderBy: "last_seen",
      orderDirection: "DESC",
      limit: PAGE_SIZE,
      offset,
    },
    allow: [404, ...TOO_HEAVY],
  });
  const { results, hasMore } = status >= 400 ? {} : fieldsOf(body);
  return { issues: listOf(results).filter(isFields).map(issueOf), more: hasMore === true };
}

/** Describes the issues with these ids, which are expected to have an event in the span. Deleted ones are left out. */
export async function findIssues(api: Api, ids: Set<string>, from: number, to: number): Promise<Map<string, Issue>> {
  const found = new Map<string, Issue>();
  // Paging goes on only while it is cheaper than asking for the missing issues one by one.
  for (let page = 0, more = true; more && page < ids.size - found.size; page++) {
    const list = await listIssues(api, from, to, page * PAGE_SIZE);
    for (const issue of list.issues) if (ids.has(issue.id)) found.set(issue.id, issue);
    more = list.more;
  }
  // The list's order has no tie-break, so an issue can also slip between two pages.
  for (const id of ids) {
    const issue = found.get(id) ?? (await getIssue(api, id));
    if (issue) found.set(id, issue);
  }
  return found;
}

async function getIssue(api: Api, id: string): Promise<Issue | undefined> {
  const { status, body } = await callProject(api, pathOf(id), { allow: [404] });
  if (status === 404) return undefined;
  if (!isFields(body)) throw notPostHog(api.options.url);
  return issueOf(body);
}

/** Only for an issue that is gone: the fingerprint of one that was split also leads elsewhere. */
async function successorOf(api: Api, { key, memo }: KnownRef): Promise<string | undefined> {
  const { fingerprint } = readMemo(memo);
  if (!fingerprint) return undefined;
  // The redirect has no Location header. Its body names the issue.
  const { status, body } = await callProject(api, pathOf(key), { query: { fingerprint }, allow: [308, 404] });
  return status === 308 ? textOf(fieldsOf(body).issue_id) : undefined;
}

export async function lookup(api: Api & { now(): number }, known: KnownRef[]): Promise<RefFacts[]> {
  const refs = known.filter(isIssue);
  // One page of the list stands in for a hundred requests. It scans events, so it is not worth it for a few issues,
  // or for those that have long been quiet.
  const recent = refs.filter(({ lastSeenAt }) => lastSeenAt > api.now() - LISTED_FOR);
  const listed = new Set(recent.length > 3 ? recent.map(({ key }) => key) : []);
  const from = Math.min(api.now(), ...recent.map(({ lastSeenAt }) => lastSeenAt)) - MINUTE;
  const issues = await findIssues(api, listed, from, api.now());

  const facts: RefFacts[] = [];
  for (const ref of refs) {
    const issue = listed.has(ref.key) ? issues.get(ref.key) : await getIssue(api, ref.key);
    const mergedInto = issue ? undefined : await successorOf(api, ref);
    facts.push({ key: ref.key, state: issue?.state ?? (mergedInto ? "merged" : "deleted"), mergedInto });
  }
  return facts;
}

/** PostHog takes a status and nothing else, so the note and the release stay in the hub. */
export async function writeBack(api: Api, { ref, action }: Change): Promise<void> {
  if (!isIssue(ref)) return;
  const request = { method: "PATCH" as const, json: { status: STATUSES[action] }, allow: [404] };
  const { status } = await callProject(api, pathOf(ref.key), request);
  const successor = status === 404 && (await successorOf(api, ref));
  if (successor) await callProject(api, pathOf(successor), request);
}
