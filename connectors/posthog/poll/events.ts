import type { Page, Window } from "loopback-hub";
import { type Api, query } from "../api.ts";
import { type PostHogEvent, propertiesOf } from "../event.ts";
import type { Signal } from "../options.ts";
import { withoutEarlierSteps } from "../signals/survey.ts";
import { DAY, type Fields, numberOf, textOf } from "../values.ts";
import { IN_SLICE, readSliced } from "./slices.ts";

type EventSignal = Exclude<Signal, "errors">;
/** Many events arrive in the same millisecond, so the uuid breaks ties at the edge of a page. */
type Keyset = { after_ms: number; after_id: string };

const FEEDS: Record<EventSignal, { where: string; pageSize: number }> = {
  clicks: { where: "event IN ('$rageclick', '$dead_click')", pageSize: 500 },
  surveys: {
    where: `(event = 'survey sent' OR (event IN ('survey dismissed', 'survey abandoned')
      AND properties.$survey_partially_completed = 'true'))`,
    pageSize: 500,
  },
  // With its prompt, one row can be a megabyte.
  llm: { where: "event = '$ai_generation' AND properties.$ai_is_error = 'true'", pageSize: 50 },
};

export function readEvents(api: Api, window: Window, pageToken: string | undefined): Promise<Page<PostHogEvent>> {
  const { where, pageSize } = FEEDS[window.stream as EventSignal];
  const sql = `SELECT toString(uuid) AS id, event, toUnixTimestamp64Milli(timestamp) AS ts_ms,
      toUnixTimestamp64Milli(created_at) AS seen_ms, distinct_id, elements_chain, properties
    FROM events WHERE ${where} AND ${IN_SLICE}
      AND (seen_ms > {after_ms} OR (seen_ms = {after_ms} AND id > {after_id}))
    ORDER BY seen_ms, id LIMIT ${pageSize}`;
  // Clicks come in bulk, so their sweep leaves out the last day, which the polls have covered.
  const covered = window.purpose === "sweep" && window.stream === "clicks" && { ceil_ms: window.to - DAY };

  return readSliced<PostHogEvent, Keyset>(window, pageToken, api.options, async (slice, after) => {
    const rows = await query(api, window.stream, sql, { ...slice, ...covered, after_ms: 0, after_id: "", ...after });
    const last = rows[pageSize - 1];
    return {
      records: withoutEarlierSteps(rows.map(eventOf)),
      rest: last && { to: slice.to_ms, cursor: { after_ms: Number(last.seen_ms), after_id: String(last.id) } },
    };
  });
}

export function eventOf(row: Fields): PostHogEvent {
  return {
    uuid: textOf(row.id),
    name: textOf(row.event) ?? "",
    at: numberOf(row.ts_ms) ?? Number.NaN,
    distinctId: textOf(row.distinct_id),
    elementsChain: textOf(row.elements_chain),
    properties: propertiesOf(row.properties),
  };
}
