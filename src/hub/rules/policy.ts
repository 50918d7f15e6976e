import { DAY } from "../time.ts";

/** The numbers that the lifecycle rules leave to the user. */
export interface Policy {
  /** The environments that count. By default, all but those named like a development or test one. */
  environments?: string[];
  /** How long after a fix a polled failure that names no release is put down to an old build. */
  graceMs: number;
  /** The shortest silence that can verify a fix. */
  quietMs: number;
}

export const DEFAULT_POLICY: Policy = { graceMs: DAY, quietMs: DAY };

const NOT_PRODUCTION =
  /(?<![a-z])(dev|develop|development|local|localhost|debug|test|testing|ci|qa|uat|stage|staging|preview|pre-?prod|sandbox)(?![a-z])/i;

export function isWatched({ environments }: Policy, environment: string | undefined): boolean {
  if (!environment) return true;
  return (
    environments?.some((name) => name.toLowerCase() === environment.toLowerCase()) ?? !NOT_PRODUCTION.test(environment)
  );
}
