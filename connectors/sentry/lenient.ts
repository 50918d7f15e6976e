/**
 * Sentry's payloads come from a decade of servers and SDKs, and any nested value may be missing, null or of another
 * type. These schemas never fail: what cannot be read is absent, so one odd field never costs the whole event.
 */
import { z } from "loopback-hub";

export function maybe<Value>(schema: z.ZodType<Value>): z.ZodType<Value | undefined> {
  return schema.optional().catch(undefined);
}

/** Not empty. Ids arrive as numbers too. */
export const text = maybe(z.union([z.string().min(1), z.number().transform(String)]));

/** Counts arrive as decimal strings too. */
export const integer = maybe(z.union([z.int(), z.string().regex(/^\d+$/).transform(Number).pipe(z.int())]));

export const flag = maybe(z.boolean());

const Fields = z.record(z.string(), z.unknown());
export type Fields = z.infer<typeof Fields>;
export const fields = Fields.catch(() => ({}));

const ZONELESS = /T[\d:.]+$/;
const YEAR_10000 = Date.UTC(10_000, 0);

/** Epoch milliseconds, from float seconds or ISO text. Text without a zone is UTC, whatever this machine's zone. */
export const time = maybe(
  z
    .union([
      z.number().transform((seconds) => Math.round(seconds * 1000)),
      z.string().transform((iso) => Date.parse(ZONELESS.test(iso) ? `${iso}Z` : iso)),
    ])
    .pipe(z.number().positive().lt(YEAR_10000)),
);

/** An object whose fields are all lenient, so that a missing object reads as an empty one. */
export function shape<Shape extends z.ZodRawShape>(members: Shape): z.ZodType<z.infer<z.ZodObject<Shape>>> {
  return z.preprocess((value) => (isFields(value) ? value : {}), z.object(members));
}

/** A bare array or `{ values }`, without its nulls. */
export function list<Value>(member: z.ZodType<Value>): z.ZodType<Value[]> {
  return z.preprocess((value) => {
    const members = isFields(value) ? value.values : value;
    return Array.isArray(members) ? members.filter((entry) => entry !== null) : [];
  }, z.array(member));
}

/** Names and values, from a map, from `[name, value]` pairs or from `{ key, value }` rows. */
export const pairs = z.preprocess(
  (value) => {
    const rows: unknown[] = Array.isArray(value) ? value : Object.entries(isFields(value) ? value : {});
    const entries = rows.map((row) => (isFields(row) ? [row.key, row.value] : Array.isArray(row) ? row : []));
    const readable = entries.filter(([name, held]) => typeof name === "string" && isScalar(held));
    return Object.fromEntries(readable.map(([name, held]) => [name, String(held)]));
  },
  z.record(z.string(), z.string()),
);

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function isScalar(value: unknown): boolean {
  return value !== "" && ["string", "number", "boolean"].includes(typeof value);
}

/** Drops what says nothing. If that is everything, so is the object. */
export function compact(values: Fields): Fields | undefined {
  const isEmpty = (value: unknown): boolean =>
    value === undefined || value === null || value === "" || (typeof value === "object" && !Object.keys(value).length);
  const entries = Object.entries(values).filter(([, value]) => !isEmpty(value));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

export function iso(at: number | undefined): string | undefined {
  return at === undefined ? undefined : new Date(at).toISOString();
}

export function orNothing<Member>(members: Member[]): Member[] | undefined {
  return members.length > 0 ? members : undefined;
}
