import { type Label, readBareValue, readParameter } from "./bare-values.ts";
import { endAt, endOfBrackets, endOfString, quoteAt, spell } from "./extents.ts";
import { isHarmlessValue, isHeaderName, isSecretName, isSecretParameter, NAME_HINT } from "./names.ts";
import { REDACTED } from "./placeholder.ts";

/** A stretch of text that has been read, and what replaces it if it is a secret. */
interface Reading {
  start: number;
  end: number;
  replacement?: string;
}

const HINT = new RegExp(NAME_HINT.source, "gi");
const NAME_CHARACTER = /[\w-]/;
const END_OF_NAME = /[^\w-]/g;
const END_OF_LINE = /[\r\n]|\\[rn]/g;
const CONTEXT = 24;

const QUOTE = String.raw`\\{0,31}["']`;
const GAP = String.raw`(?:\s|\\{1,16}[nrt]){0,40}`;
/** `name=`, `"name": `, `user[name]=`, `'name' => `, `name: string = `; not `==`, `::` or `://`. */
const ASSIGNMENT = new RegExp(
  String.raw`(?:${QUOTE}${GAP}:${GAP}|(?:${QUOTE})?(?:\]|%5D)?` +
    String.raw`(?:=(?![=>])|%3D|[ \t]{0,40}(?:: ?(?:[Ss]tring|str) = |=>|:=|=(?!=)|:(?!:|//))[ \t]{0,40}))`,
  "y",
);
/** `["name", "value"]` and `setHeader("name", "value")`. */
const PAIR = new RegExp(`${QUOTE},${GAP}(?=${QUOTE})`, "y");
/** `{"name": "name", "value": "value"}` and `<input name="name" value="value">`. */
const NAMED_VALUE = new RegExp(`${QUOTE},?${GAP}(?:${QUOTE})?value(?:${QUOTE})? ?[:=] ?(?=${QUOTE})`, "y");
const FORM_PART = new RegExp(String.raw`${QUOTE}(?:\r?\n|(?:\\{1,8}r)?\\{1,8}n){2}`, "y");
const FLAG_GAP = / {1,8}(?!-)/y;

function matchAt(pattern: RegExp, text: string, index: number): string | undefined {
  pattern.lastIndex = index;
  return pattern.exec(text)?.[0];
}

function separatorAfter(text: string, index: number, name: string, before: string): string | undefined {
  const assignment = matchAt(ASSIGNMENT, text, index);
  // `/oauth/token: 401` is a path and `//auth:8080` a host; `ok ? "token" : "none"` is a choice.
  if (assignment?.startsWith(":") && /[^/]\/$|:\/\/$/.test(before)) return undefined;
  if (assignment) return /\? ["']$/.test(before) ? undefined : assignment;
  if (text[index] === ">") return before.endsWith("<") && !/\w<$/.test(before) ? ">" : undefined;
  if (text[index] === " ") return name.startsWith("--") ? matchAt(FLAG_GAP, text, index) : undefined;
  const opensPair = /[[(]\s*\\*["']$/.test(before) || name.startsWith("--");
  return matchAt(NAMED_VALUE, text, index) ?? (opensPair ? matchAt(PAIR, text, index) : undefined);
}

function readValue(text: string, start: number, label: Label): Reading {
  const quote = quoteAt(text, start);
  if (quote) {
    const content = start + quote.escapes + 1;
    // In `"token=" + token` the quote closes a string instead of opening one.
    if (/^(?: ?\+ |[,)}\]](?:\s|$|\\*"))/.test(text.slice(content, content + 4)) && !/["']/.test(label.separator)) {
      return { start, end: content };
    }
    const end = endOfString(text, content, quote);
    const value = text.slice(content, end);
    const harmless = isHarmlessValue(label.name, value) || /^(?:Bearer )?\$\{[\w.]+\}$/.test(value);
    return { start: content, end, replacement: harmless ? undefined : REDACTED };
  }
  // Quoting the placeholder as the name was quoted keeps JSON valid.
  const nameQuote = quoteAt(label.separator, 0);
  const replacement = nameQuote ? spell(nameQuote) + REDACTED + spell(nameQuote) : REDACTED;
  if (
    (text[start] === "{" || text[start] === "[") &&
    !/^\[(?:redacted|Filtered)\]/.test(text.slice(start, start + 10))
  ) {
    if (readParameter(text, start, label)) return { start, end: readBareValue(text, start, label).end, replacement };
    const holdsData = nameQuote || text[start] === "[" || (isHeaderName(label.name) && label.separator !== "=");
    if (!holdsData) return { start, end: start };
    const end = endOfBrackets(text, start);
    return { start, end, replacement: end - start > 2 ? replacement : undefined };
  }
  const { end, secret } = readBareValue(text, start, label);
  if (secret && end > start) return { start, end, replacement };
  // A short harmless value may itself be a name, as in `auth: token=…`. Rereading long ones would be quadratic.
  return { start, end: end - start < 200 ? start : end };
}

function readAfterName(text: string, nameStart: number, nameEnd: number): Reading | undefined {
  const name = text.slice(nameStart, nameEnd);
  const before = text.slice(Math.max(0, nameStart - CONTEXT), nameStart);
  const formGap = /name=\\*"$/.test(before) ? matchAt(FORM_PART, text, nameEnd) : undefined;
  const separator = formGap ?? separatorAfter(text, nameEnd, name, before);
  if (separator === undefined) return undefined;
  const start = nameEnd + separator.length;
  const label = { name, before, separator };
  const isSecret =
    isSecretName(name) ||
    (name === "Key" && /(?:api|secret|access|private) $/i.test(before)) ||
    (name === "key" && /(?:api|secret|access|private)[ .]$/i.test(before)) ||
    isSecretParameter(name, readParameter(text, start, label));
  if (!isSecret) return undefined;
  return formGap
    ? { start, end: endAt(text, start, END_OF_LINE), replacement: REDACTED }
    : readValue(text, start, label);
}

function startOfName(text: string, hint: number, floor: number): number {
  let start = hint;
  while (start > floor && NAME_CHARACTER.test(text.charAt(start - 1))) start--;
  // The tail of an escape (`\n`, `%26`, `\u0026`) is not part of the name.
  const escaped = start > 0 ? /^(?:\\[nrt]|\\u00\w\w|%[0-9A-F]{2})/.exec(text.slice(start - 1, hint))?.[0] : undefined;
  return escaped ? start + escaped.length - 1 : start;
}

/**
 * Redacts whatever is assigned to a secret name. It reads the text instead of parsing it, so one pass serves JSON,
 * logs, queries, headers and command lines, whole or cut off.
 */
export function redactAssignments(text: string): string {
  let redacted = "";
  let copied = 0;
  let position = 0;
  for (;;) {
    const hint = endAt(text, position, HINT);
    if (hint === text.length) return redacted + text.slice(copied);
    const nameEnd = endAt(text, hint, END_OF_NAME);
    const reading = readAfterName(text, startOfName(text, hint, position), nameEnd);
    position = reading?.end ?? nameEnd;
    if (reading?.replacement === undefined) continue;
    redacted += text.slice(copied, reading.start) + reading.replacement;
    copied = reading.end;
  }
}
