import { fieldsOf, listOf, textOf } from "./values.ts";

/** What the hub keeps for us about an issue. */
export interface Memo {
  /** A merge deletes the issue, and only a fingerprint leads to the one that absorbed it. */
  fingerprint?: string;
  /** Marks of the latest counts that were stored, so that meeting them again in the overlap costs no request. */
  stored: string[];
}

export function readMemo(text: string | undefined): Memo {
  const { fingerprint, stored } = fieldsOf(text);
  return { fingerprint: textOf(fingerprint), stored: listOf(stored).map(String) };
}

export function writeMemo({ fingerprint, stored }: Memo): string {
  return JSON.stringify({ fingerprint, stored: stored.slice(0, 60) });
}
