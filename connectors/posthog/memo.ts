import { type Count, variantId } from "./poll/counts.ts";
import { BUCKET_MS } from "./poll/slices.ts";
import { digest, fieldsOf, listOf, textOf } from "./values.ts";

/** What the hub keeps for us about an issue. */
export interface Memo {
  /** A merge deletes the issue, and only a fingerprint leads to the one that absorbed it. */
  fingerprint?: string;
  /** Marks of the latest counts that were stored, so that meeting them again in the overlap costs no request. */
  stored: string[];
}

/** Forgetting a mark only means that its count is read again. */
const MARKS_KEPT = 60;

/** Changes whenever the count does. */
export function markOf(count: Count): string {
  return `${(count.bucket / BUCKET_MS).toString(36)}.${digest(variantId(count), count.count).slice(0, 10)}`;
}

export function readMemo(text: string | undefined): Memo {
  const { fingerprint, stored } = fieldsOf(text);
  return { fingerprint: textOf(fingerprint), stored: listOf(stored).map(String) };
}

/** Keeps the marks of the newest buckets, which are the ones that the next poll will meet. */
export function writeMemo({ fingerprint, stored }: Memo): string {
  const newest = [...new Set(stored)].sort((a, b) => Number.parseInt(b, 36) - Number.parseInt(a, 36));
  return JSON.stringify({ fingerprint, stored: newest.slice(0, MARKS_KEPT) });
}
