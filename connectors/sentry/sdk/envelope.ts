import { RequestRefused } from "loopback-hub";
import { type Fields, isFields } from "../lenient.ts";

export interface EnvelopeItem {
  header: Fields;
  payload: Buffer;
}

export interface Envelope {
  header: Fields;
  items: EnvelopeItem[];
}

const NEWLINE = 0x0a;
/** Far more than any SDK sends. It bounds the work that one request can ask for. */
const MAX_ITEMS = 1000;

/** Works on bytes, because an item's `length` counts bytes and an attachment is not text. */
export function parseEnvelope(bytes: Buffer): Envelope {
  let offset = 0;

  function takeLine(): Buffer {
    const newline = bytes.indexOf(NEWLINE, offset);
    const line = bytes.subarray(offset, newline === -1 ? bytes.length : newline);
    offset += line.length + 1;
    return line;
  }

  function take(length: unknown): Buffer {
    if (typeof length !== "number" || !Number.isInteger(length) || length < 0) {
      throw malformed("an item's length is not a count of bytes");
    }
    const payload = bytes.subarray(offset, offset + length);
    if (payload.length < length) throw malformed("an item is shorter than its length");
    offset += length;
    if (offset < bytes.length && bytes[offset++] !== NEWLINE) throw malformed("an item is longer than its length");
    return payload;
  }

  const header = headerIn(takeLine(), "its first line");
  const items: EnvelopeItem[] = [];
  for (;;) {
    while (isBlank(bytes[offset])) offset++;
    if (offset >= bytes.length) return { header, items };
    if (items.length === MAX_ITEMS) throw new RequestRefused(413, `An envelope may hold ${MAX_ITEMS} items at most.`);
    const itemHeader = headerIn(takeLine(), "an item's header");
    const { length = null } = itemHeader;
    items.push({ header: itemHeader, payload: length === null ? takeLine() : take(length) });
  }
}

export function jsonObjectIn(bytes: Buffer): Fields | undefined {
  try {
    const value: unknown = JSON.parse(bytes.toString());
    return isFields(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function isBlank(byte: number | undefined): boolean {
  return byte === NEWLINE || byte === 0x0d || byte === 0x20;
}

function headerIn(line: Buffer, which: string): Fields {
  const header = jsonObjectIn(line);
  if (!header) throw malformed(`${which} is not a JSON object`);
  return header;
}

export function malformed(reason: string): RequestRefused {
  return new RequestRefused(400, `This is not a Sentry envelope: ${reason}.`);
}
