import { createHmac, timingSafeEqual } from "node:crypto";
import { type PushedRequest, type Received, RequestRefused } from "loopback-hub";
import type { Options } from "./options.ts";

const WORTH_A_POLL = new Set(["issue", "error", "event_alert", "metric_alert"]);

/** The signature covers no timestamp, so a webhook can be replayed. It only ever asks for a poll, which is harmless. */
export function receive({ headers, body }: PushedRequest, { webhookSecret }: Options): Received<never> {
  if (!webhookSecret) {
    throw new RequestRefused(403, "Set this source's \"webhookSecret\" to the integration's client secret.");
  }
  const expected = Buffer.from(createHmac("sha256", webhookSecret).update(body).digest("hex"));
  const given = Buffer.from(headers["sentry-hook-signature"] ?? headers["sentry-app-signature"] ?? "");
  if (given.length !== expected.length || !timingSafeEqual(given, expected)) {
    throw new RequestRefused(401, 'Sentry-Hook-Signature does not match the body and the "webhookSecret".');
  }
  return { poll: WORTH_A_POLL.has(headers["sentry-hook-resource"] ?? "issue") };
}
