import type { ReactNode } from "react";
import { dateAndTime, duration } from "../lib/format.ts";
import { createStore, useStore } from "../lib/store.ts";

const MINUTE = 60_000;

const ticks = createStore(0);
setInterval(() => ticks.set(ticks.get() + 1), MINUTE / 4);

/** A time as its distance from now, with the date on hover. `isAhead` is for one that has yet to come. */
export function Time({ at, isAhead = false }: { at: string; isAhead?: boolean }): ReactNode {
  useStore(ticks);
  const ago = Date.now() - Date.parse(at);
  const past = ago < MINUTE ? "just now" : `${duration(ago)} ago`;
  const ahead = -ago < MINUTE ? "within a minute" : `in ${duration(-ago, Math.round)}`;
  return (
    <time dateTime={at} title={dateAndTime(at)} className="whitespace-nowrap">
      {isAhead ? ahead : past}
    </time>
  );
}
