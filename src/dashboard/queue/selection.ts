import { useRef, useState } from "react";

export interface Selection {
  /** Only rows that are on screen, so that an action never reaches one that has left the page. */
  ids: string[];
  /** With `isRange`, the rows since the last toggled one follow it. */
  toggle(id: string, isRange?: boolean): void;
  replace(ids: string[]): void;
}

export function useSelection(shown: string[]): Selection {
  const [chosen, replace] = useState<string[]>([]);
  const anchor = useRef("");
  const ids = shown.filter((id) => chosen.includes(id));
  // A row that leaves and comes back does so unselected.
  if (ids.length < chosen.length) replace(ids);

  function toggle(id: string, isRange = false): void {
    const to = shown.indexOf(id);
    const from = isRange && shown.includes(anchor.current) ? shown.indexOf(anchor.current) : to;
    const span = shown.slice(Math.min(from, to), Math.max(from, to) + 1);
    const others = ids.filter((other) => !span.includes(other));
    replace(ids.includes(id) ? others : [...others, ...span]);
    anchor.current = id;
  }
  return { ids, toggle, replace };
}
