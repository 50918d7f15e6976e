import { isObject } from "../collections.ts";
import { clip, visible } from "../text.ts";

/** No reply is longer than this, in bytes, in either of its forms. */
export const LARGEST_REPLY = 24_000;
/** Less room than this says nothing useful about a value. */
const LEAST_USEFUL = 40;

export function sizeOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value) ?? "");
}

/** Cuts a JSON value to about `bytes`. A list keeps its start, or its end if the newest entries matter most. */
export function shrink<T>(value: T, bytes: number, keep: "first" | "last" = "first"): T {
  if (sizeOf(value) <= bytes) return value;
  if (typeof value === "string") return shrinkText(value, bytes) as T;
  if (Array.isArray(value)) {
    return (keep === "first" ? shrinkList(value, bytes) : shrinkList(value.toReversed(), bytes).reverse()) as T;
  }
  return isObject(value) ? (shrinkObject(value, bytes) as T) : value;
}

function shrinkText(text: string, bytes: number): string {
  let cut = clip(text, Math.floor(bytes));
  while (cut.length > 1 && sizeOf(cut) > bytes) cut = clip(cut, Math.floor((cut.length * bytes) / sizeOf(cut)) - 1);
  return cut;
}

function shrinkList(entries: unknown[], bytes: number): unknown[] {
  const kept: unknown[] = [];
  let left = bytes - 2;
  for (const entry of entries) {
    // One long entry must not take the room of all the others.
    const share = Math.max(bytes / Math.min(entries.length, 3), 5 * LEAST_USEFUL);
    if (kept.length > 0 && left < Math.min(sizeOf(entry), share)) break;
    kept.push(shrink(entry, Math.min(share, left)));
    left -= sizeOf(kept.at(-1)) + 1;
  }
  return kept;
}

/** Small fields stay whole, and the large ones share what is left. */
function shrinkObject(object: Record<string, unknown>, bytes: number): Record<string, unknown> {
  const fields = Object.entries(object)
    .filter(([key, value]) => value !== undefined && key.length < Math.max(LEAST_USEFUL, bytes / 2))
    .slice(0, Math.max(12, Math.floor(bytes / LEAST_USEFUL)));
  const bySize = fields.map(([key, value]) => ({ key, value, size: sizeOf(value) })).sort((a, b) => a.size - b.size);
  const kept = new Map<string, unknown>();
  let left = bytes - 2;
  for (const [place, { key, value, size }] of bySize.entries()) {
    const room = left / (bySize.length - place) - sizeOf(key) - 2;
    // Plain fields always get a little room. Nested ones would multiply that at every level, so they may be left out.
    if (typeof value === "object" && value !== null && size > room && left < 2 * LEAST_USEFUL) continue;
    kept.set(key, shrink(value, Math.max(LEAST_USEFUL, room)));
    left -= sizeOf(key) + sizeOf(kept.get(key)) + 2;
  }
  return Object.fromEntries(fields.flatMap(([key]) => (kept.has(key) ? [[key, kept.get(key)]] : [])));
}

/** The value as an agent may read it: no string in it holds an escape or a hidden character. */
export function legible<T>(value: T): T {
  if (typeof value === "string") return visible(value) as T;
  if (Array.isArray(value)) return value.map(legible) as T;
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [visible(key), legible(field)])) as T;
}
