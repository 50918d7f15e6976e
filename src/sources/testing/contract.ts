/** A local imitation of the vendor, which the connector's author writes. The kit adds the faults. */
export interface StandIn {
  /** Where it listens. Wherever this address appears in `options`, the kit puts its own relay's. */
  url: string;
  /** A source's `options`, as they would stand in the config file, with a made-up credential. */
  options: Record<string, unknown>;
  /** Adds a record, dated `at` in epoch milliseconds, that makes an item of its own with `title` in its title. */
  add(record: { title: string; at: number }): unknown;
  /** Adds a record that the vendor lists among the others, but that the connector cannot read. */
  addMalformed(record: { at: number }): unknown;
  close(): unknown;
}

export type CheckName =
  | "twice"
  | "failures"
  | "ties"
  | "late"
  | "future"
  | "malformed"
  | "rateLimit"
  | "unauthorized"
  | "endless"
  | "twoRunners"
  | "credentials";

export interface ConnectorSuite {
  /** The `test` function of `node:test` or of vitest. */
  test(name: string, options: { timeout: number; skip: boolean }, run: () => Promise<void>): unknown;
  /** Starts an empty stand-in. `now` is the kit's clock, in epoch milliseconds. Use it instead of `Date.now`. */
  standIn(clock: { now(): number }): StandIn | Promise<StandIn>;
  /** How many records fill one of the stand-in's pages: 2 by default. The kit adds enough for three pages. */
  pageSize?: number;
  /** Checks that cannot apply to this vendor, each with the reason. */
  skip?: Partial<Record<CheckName, string>>;
}
