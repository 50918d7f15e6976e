import { createHash } from "node:crypto";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** A JSON object from PostHog or an SDK. Apps may put any value under any name, so every read below is lenient. */
export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Stored objects and arrays come back as JSON text, at times encoded twice. Anything else is returned as it is. */
export function unwrap(value: unknown): unknown {
  try {
    const once: unknown = typeof value === "string" ? JSON.parse(value) : value;
    return typeof once === "string" ? JSON.parse(once) : once;
  } catch {
    return value;
  }
}

export function fieldsOf(value: unknown): Fields {
  const fields = unwrap(value);
  return isFields(fields) ? fields : {};
}

export function listOf(value: unknown): unknown[] {
  const list = unwrap(value);
  return Array.isArray(list) ? list : [];
}

export function textOf(value: unknown): string | undefined {
  if (typeof value === "number") return String(value);
  return typeof value === "string" && value.trim() ? value : undefined;
}

export function numberOf(value: unknown): number | undefined {
  const number = Number(textOf(value));
  return Number.isFinite(number) ? number : undefined;
}

export function flagOf(value: unknown): boolean | undefined {
  if (value === true || value === "true") return true;
  return value === false || value === "false" ? false : undefined;
}

/** Epoch milliseconds of an ISO 8601 time. Without an offset it is taken as UTC, not as this machine's zone. */
export function timeOf(value: unknown): number | undefined {
  if (typeof value !== "string" || !/^\d{4}-\d\d-\d\d[T ]\d\d:/.test(value)) return undefined;
  const time = Date.parse(/(Z|[+-]\d\d:?\d\d)$/i.test(value) ? value : `${value}Z`);
  return Number.isNaN(time) ? undefined : time;
}

export function iso(time: number): string {
  return new Date(time).toISOString();
}

export function withoutBlanks(fields: Fields): Fields | undefined {
  const entries = Object.entries(fields).filter(([, value]) => value !== undefined && value !== null);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Keys are stored without redaction, so those made from what users saw or typed are hashed. */
export function digest(...parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 20);
}
