import type { Severity } from "loopback-hub";

export interface Signs {
  level?: string | undefined;
  priority?: string | undefined;
  unhandled?: boolean | undefined;
  users?: number | undefined;
  count?: number | undefined;
}

const WIDE_USERS = 100;
const WIDE_COUNT = 1000;
const RANKS = new Map([
  ["fatal", 1],
  ["critical", 1],
  ["warning", 3],
  ["warn", 3],
  ["info", 3],
  ["log", 3],
  ["debug", 3],
]);

/** The level sets the start, Sentry's priority moves it, and wide reach raises it one step. Only reach makes a p0. */
export function severityOf({ level = "error", priority, unhandled, users = 0, count = 0 }: Signs): Severity {
  let rank = RANKS.get(level) ?? 2;
  // Sentry starts every error at a high priority, so only a lower one, or a high one on a warning, is a judgement.
  if (priority === "high") rank = Math.min(rank, 2);
  if (rank === 2 && unhandled && (priority ?? "high") === "high") rank = 1;
  if (priority === "low") rank += 1;
  if (users >= WIDE_USERS || count >= WIDE_COUNT) rank -= 1;
  return (["p0", "p1", "p2"] as const)[rank] ?? "p3";
}
