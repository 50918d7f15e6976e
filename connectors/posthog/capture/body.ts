import { gunzipSync } from "node:zlib";
import { type PushedRequest, RequestRefused } from "loopback-hub";

/** PostHog's own SDKs stay far below this. It is what one request can make the hub hold in memory. */
export const MAX_INFLATED_BYTES = 20 * 1024 * 1024;

/** The JSON in a capture or flags request, under any of the encodings that are not named in `Content-Encoding`. */
export function decodeBody({ body, query }: Pick<PushedRequest, "body" | "query">): unknown {
  // The bytes are trusted over the query: posthog-js sends gzip with no marker at all.
  const text = inflated(body).toString();
  if (/^\s*[[{]/.test(text)) return parse(text);
  const form = /^(data|compression)=/.test(text) ? new URLSearchParams(text).get("data") : null;
  if (form !== null) return parse(/^\s*[[{]/.test(form) ? form : fromBase64(form));
  return parse(query.get("compression") === "base64" ? fromBase64(text) : text);
}

function fromBase64(text: string): string {
  // A form that was not URL-encoded has had its plus signs read as spaces.
  return inflated(Buffer.from(text.replaceAll(" ", "+"), "base64")).toString();
}

function inflated(bytes: Buffer): Buffer {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_INFLATED_BYTES });
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE"
      ? new RequestRefused(413, "The body is over 20 MB once decompressed. Send smaller batches.")
      : new RequestRefused(400, "The body starts as gzip, but cannot be decompressed.");
  }
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new RequestRefused(400, "Expected JSON: plain, gzipped or in base64.");
  }
}
