export function groupBy<T, Key>(values: Iterable<T>, keyOf: (value: T) => Key): Map<Key, [T, ...T[]]> {
  const groups = new Map<Key, [T, ...T[]]>();
  for (const value of values) {
    const key = keyOf(value);
    const group = groups.get(key);
    if (group) group.push(value);
    else groups.set(key, [value]);
  }
  return groups;
}

export function sum<T>(values: T[], amountOf: (value: T) => number): number {
  return values.reduce((total, value) => total + amountOf(value), 0);
}

export function* chunks<T>(values: T[], size: number): Generator<T[]> {
  for (let start = 0; start < values.length; start += size) yield values.slice(start, start + size);
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** On the wire an unset field is left out, never `null`. */
export type WithoutNulls<T> = { [K in keyof T as null extends T[K] ? never : K]: T[K] } & {
  [K in keyof T as null extends T[K] ? K : never]?: NonNullable<T[K]>;
};

export function withoutNulls<T extends object>(value: T): WithoutNulls<T> {
  return Object.fromEntries(Object.entries(value).filter(([, field]) => field != null)) as WithoutNulls<T>;
}

/** The changes that would really change `before`, if there are any. */
export function differences<T extends object>(before: T, changes: Partial<T>): Partial<T> | undefined {
  const differing = Object.entries(changes).filter(
    ([name, value]) => value !== undefined && value !== before[name as keyof T],
  );
  return differing.length > 0 ? (Object.fromEntries(differing) as Partial<T>) : undefined;
}
