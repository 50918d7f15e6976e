import type { Context, KnownRef, Page, Window } from "loopback-hub";
import { type Api, query } from "../api.ts";
import type { PostHogEvent } from "../event.ts";
import { findIssues, type Issue } from "../issues.ts";
import { markOf, readMemo, writeMemo } from "../memo.ts";
import type { Options } from "../options.ts";
import { DAY } from "../values.ts";
import { type Count, readCounts, variantId } from "./counts.ts";
import { eventOf } from "./events.ts";
import { readSliced } from "./slices.ts";

/** A count of exceptions, with all that is needed to report it. */
export interface Failures extends Count {
  /** The issue that it is filed under in the hub. */
  key?: string;
  memo?: string;
  details?: Issue;
  /** The latest exception of this variant on the page, which may be from a later count. */
  sample?: PostHogEvent;
  /** It is one exception that no poll will count again, so its uuid names it. */
  exact?: boolean;
}

const SAMPLES_PER_QUERY = 100;
const SAMPLES = `SELECT toString(uuid) AS id, toUnixTimestamp64Milli(timestamp) AS ts_ms, distinct_id, properties
  FROM events WHERE event = '$exception' AND toString(uuid) IN {ids}
    AND timestamp >= fromUnixTimestamp64Milli({min_ms}) AND timestamp < fromUnixTimestamp64Milli({max_ms} + 1)
  LIMIT ${SAMPLES_PER_QUERY * 10}`;

/**
 * The issue list alone cannot drive a poll: it goes by event time, so it misses late uploads, and it does not say which
 * versions failed. So a count of arrivals finds what is new, the list describes it, and samples give the stacks.
 */
export function readErrors(
  context: Context<Options>,
  window: Window,
  pageToken: string | undefined,
): Promise<Page<Failures>> {
  return readSliced<Failures, never>(window, pageToken, context.options, async (slice) => {
    const { counts, unreadTo } = await readCounts(context, slice);
    const records = await described(context, await unstored(context, counts));
    return { records, rest: unreadTo === undefined ? undefined : { to: unreadTo } };
  });
}

/** The counts that the hub does not hold yet, each with its key and that key's next memo. */
async function unstored(context: Context<Options>, counts: Count[]): Promise<Failures[]> {
  const ids = new Set(counts.flatMap(({ issue, stamped }) => [issue ?? [], stamped ?? []].flat()));
  const known = ids.size > 0 ? await context.known([...ids]) : new Map<string, KnownRef>();

  const byKey = new Map<string | undefined, Count[]>();
  for (const count of counts) {
    // After a merge, exceptions that were counted under the old issue must not be counted again under the new one.
    const key = count.stamped && known.has(count.stamped) ? count.stamped : (count.issue ?? count.stamped);
    const group = byKey.get(key) ?? [];
    byKey.set(key, group);
    group.push(count);
  }

  return [...byKey].flatMap(([key, group]) => {
    const ref = key === undefined ? undefined : known.get(key);
    if (ref?.erased) return [];
    const { fingerprint, stored } = readMemo(ref?.memo);
    const fresh = group.filter((count) => !stored.includes(markOf(count)));
    const memo = writeMemo({
      fingerprint: group.find(({ issue }) => issue === key)?.fingerprint ?? fingerprint,
      stored: [...group.map(markOf), ...stored],
    });
    return fresh.map((count) => ({ ...count, key, memo }));
  });
}

async function described(api: Api, failures: Failures[]): Promise<Failures[]> {
  const dated = failures.filter(({ firstAt, lastAt }) => Number.isFinite(firstAt + lastAt));
  if (dated.length === 0) return failures;
  dated.sort((a, b) => a.lastAt - b.lastAt);

  const ids = new Set(dated.flatMap(({ key, issue }) => (key && key === issue ? key : [])));
  const to = (dated.at(-1)?.lastAt ?? 0) + 1000;
  // The list counts users within the span that it is asked about, and a few minutes would say little about reach.
  const from = dated.reduce((earliest, { firstAt }) => Math.min(earliest, firstAt), to - DAY);
  const issues = await findIssues(api, ids, from, to);

  // Reading whole exceptions is what drains the read budget, so each variant gets one sample a page.
  const groupOf = (count: Count): string => (count.fingerprint ? variantId(count) : count.sampleId);
  const latest = new Map(dated.map((count) => [groupOf(count), count]));
  const samples = await readSamples(api, [...latest.values()]);
  return failures
    .map((count) => ({
      ...count,
      details: issues.get(count.key ?? ""),
      sample: samples.get(latest.get(groupOf(count))?.sampleId),
    }))
    .sort((a, b) => b.lastAt - a.lastAt);
}

async function readSamples(api: Api, counts: Count[]): Promise<Map<string | undefined, PostHogEvent>> {
  const samples = new Map<string | undefined, PostHogEvent>();
  // Neighbours in time share a query, which keeps its scan short.
  const ordered = counts.toSorted((a, b) => a.lastAt - b.lastAt);
  for (let start = 0; start < ordered.length; start += SAMPLES_PER_QUERY) {
    const batch = ordered.slice(start, start + SAMPLES_PER_QUERY);
    const values = {
      ids: batch.map(({ sampleId }) => sampleId),
      min_ms: batch[0]?.lastAt,
      max_ms: batch.at(-1)?.lastAt,
    };
    for (const row of await query(api, "error samples", SAMPLES, values)) {
      const sample = eventOf({ ...row, event: "$exception" });
      samples.set(sample.uuid, sample);
    }
  }
  return samples;
}
