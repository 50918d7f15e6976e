import type { VendorResponse } from "./vendor-http.ts";

export interface SourceErrorDetails {
  /** Trying again cannot help until someone changes the source's settings, so scheduled polls stop. */
  pause?: boolean;
  /** How long the vendor asked us to stay away. */
  retryAfterMs?: number;
  response?: VendorResponse;
  cause?: unknown;
}

/** A source failed. The message is shown to the user as it is, so it should say what to change. */
export class SourceError extends Error {
  override readonly name = "SourceError";
  readonly pause: boolean;
  readonly retryAfterMs: number | undefined;
  readonly response: VendorResponse | undefined;

  constructor(message: string, { pause = false, retryAfterMs, response, cause }: SourceErrorDetails = {}) {
    super(message, { cause });
    this.pause = pause;
    this.retryAfterMs = retryAfterMs;
    this.response = response;
  }
}

/** A pushed request was malformed, unsigned or too large. The sender gets the status and the message. */
export class RequestRefused extends Error {
  override readonly name = "RequestRefused";
  readonly statusCode: number;

  constructor(statusCode: 400 | 401 | 403 | 413, message: string) {
    super(message);
    this.statusCode = statusCode;
  }
}

/** By name, since a connector may have been given its own copy of this package. */
export function isSourceError(error: unknown): error is SourceError {
  return error instanceof Error && error.name === "SourceError";
}
