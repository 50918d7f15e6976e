type Write = (fields: object, message: string) => void;

/** The part of pino that the hub uses. No report's content is ever logged. */
export type Log = Record<"info" | "warn" | "error", Write>;
