import { SECOND } from "../time.ts";

const ISO = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?(?:\[[\w/+-]+\])?$/i;
const HTTP_DATE = /^\w{3}, \d\d? \w{3} \d{4} \d\d:\d\d:\d\d (GMT|[+-]\d{4})$/;
const NUMBER = /^(?:\/Date\()?(\d+(?:\.\d+)?)(?:(?:[+-]\d{4})?\)\/)?$/;
/** Swift's `JSONEncoder` counts seconds from here unless it is told otherwise. */
const APPLE_EPOCH = Date.UTC(2001, 0, 1);

export interface Timestamp {
  at: number;
  /** It named no time zone, and was read as UTC. */
  zoneless?: boolean;
}

/** Reads the forms that serialisers write. A date such as `03/04/2026` could be either of two, so it is not read. */
export function parseTimestamp(text: string): Timestamp | undefined {
  const timestamp = read(text.trim());
  return timestamp && timestamp.at > 0 ? timestamp : undefined;
}

function read(text: string): Timestamp | undefined {
  const [, day, time, zone] = ISO.exec(text) ?? [];
  if (day && time) {
    const offset = zone && /\d/.test(zone) ? zone.replace(":", "").padEnd(5, "0") : "Z";
    return { at: Date.parse(`${day}T${time.replace(",", ".")}${offset}`), zoneless: !zone };
  }
  if (HTTP_DATE.test(text)) return { at: Date.parse(text) };
  const number = Number(NUMBER.exec(text)?.[1]);
  return number >= 1e8 && number < 1e19 ? { at: Math.round(fromEpoch(number)) } : undefined;
}

/** For any date near the present, the size of the number gives its unit. */
function fromEpoch(number: number): number {
  if (number < 1e9) return APPLE_EPOCH + number * SECOND;
  if (number < 1e11) return number * SECOND;
  if (number < 1e14) return number;
  return number < 1e17 ? number / 1e3 : number / 1e6;
}
