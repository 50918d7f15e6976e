import { stripVTControlCharacters } from "node:util";

const ELLIPSIS = "…";
/** Far longer than any real character, so that only the text around a cut needs segmenting. */
const LONGEST_CHARACTER = 64;
const LINE_BREAK = /\r\n|[\n\r\v\f\u0085\u2028\u2029]/;
/** Controls, direction overrides and tag characters: they show a person one thing and a program another. */
const UNSEEN = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;

let segmenter: Intl.Segmenter | undefined;

/** Cuts text to `limit` UTF-16 units, the ellipsis included, and never inside a character. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  segmenter ??= new Intl.Segmenter();
  const room = Math.max(0, limit - ELLIPSIS.length);
  const start = Math.max(0, room - LONGEST_CHARACTER);
  const straddler = segmenter.segment(text.slice(start, room + 2)).containing(room - start);
  return text.slice(0, start + (straddler?.index ?? 0)).toWellFormed() + ELLIPSIS;
}

/** Keeps whole lines from both ends, since some stacks say what failed first and others last. */
export function clipMiddle(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const lastLinesAt = text.indexOf("\n", text.length - limit / 2);
  const tail = lastLinesAt === -1 ? "" : text.slice(lastLinesAt);
  return clip(text, limit - tail.length) + tail;
}

export function splitLines(text: string): string[] {
  return text.split(LINE_BREAK);
}

/** Text as it may be shown in a terminal or to an agent: no escapes, no hidden characters, and `\n` for every break. */
export function visible(text: string): string {
  return splitLines(stripVTControlCharacters(text)).join("\n").replace(UNSEEN, "");
}

export function oneLine(text: string): string {
  return visible(text).replace(/\s+/g, " ").trim();
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Someone's text inside a sentence of ours, where it can neither start a line nor pass for our words. */
export function quoted(text: string): string {
  return JSON.stringify(oneLine(text));
}

/** A name such as a slug or a version: bare if it is plainly one word, and otherwise quoted. */
export function named(text: string): string {
  return /^[\w.@+/:-]+$/.test(text) ? text : quoted(text);
}

/** Projects and sources are one name however they are typed: ` Shop ` is `shop`. */
export function foldSlug(name: string): string {
  return oneLine(name.toWellFormed()).normalize("NFC").toLowerCase();
}
