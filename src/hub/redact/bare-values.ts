import { endAt } from "./extents.ts";
import { isHarmlessValue, isHeaderName, isSecretName } from "./names.ts";

/** A secret name, and what stands around it. */
export interface Label {
  name: string;
  /** A little of the text before the name. */
  before: string;
  /** Everything between the name and the value, such as `=`, `": ` or a flag's space. */
  separator: string;
}

const END_OF_PARAMETER = /[\s&#"'<>]|\\+["'nr]|\\u0026/g;
const END_OF_ENCODED_PARAMETER = /[\s&#"'<>\\]|%26/g;
const END_OF_WORD = /[\s"'`]|[,;](?=\s|$|[\w ]{1,30}[=:])|&(?=[\w.%[\]-]{1,60}=)|(?<!\\)\\+["'nr]/g;
const END_OF_JSON_SCALAR = /[\s,}\]"'\\]/g;
/** Also the quote that closes a string around the line. Quotes after `=` belong to the value, and are stepped over. */
const END_OF_LINE = /=\\{0,15}"[^\s",;)}\]][^"\r\n]{0,4096}"|([\r\n]|(?<!\\)\\+[nr]|(?<!\\)\\*["'](?=[\s,;)}\]]|$))/g;
const END_OF_SETTING = /[;\r\n"]|\\[nr"]/g;
const END_OF_ELEMENT = /[<\r\n]/g;

/** What follows a colon in a sentence or a type annotation, or starts an expression. */
const ORDINARY_WORD = new RegExp(
  "^(?:string|str|number|int|bool|boolean|bytes|any|unknown|optional|await|new|async|function|typeof|try|lambda|" +
    "required|missing|invalid|expired|incorrect|wrong|empty|failed|error|denied|revoked|malformed|unauthorized|ok|" +
    "must|should|cannot|can|could|is|was|has|not|no|too|the|this|a|an|please|unable|user|token|jwt|signature)[.?!:]?$",
  "i",
);
const SCHEME = /^(?:Bearer|Basic|Token)$/i;
const VARIABLE = /^(?:\$\{|\{\{|\$\(|\$[A-Z_]+$|%[sdv]$|\{[\w.]*\}?$|<[\w-]+>$|[?]$|\$\d$)/;
const CALL = /^[!(]?[A-Za-z_$][A-Za-z_$]*\d{0,3}(?:[?!]?(?:\.|->|::)[A-Za-z_$][\w$]*)*(?:\(|\[(?!redacted)|<[A-Z])/;
const MEMBER = /^[A-Za-z_$]+(?:[?!]?(?:\.|->)[A-Za-z_$]+)+!?$/;
const DECLARATION = /(?:\b(?:const|let|var|val|final|[Ss]tring) |\b(?:this|self)\.)$/;

const isQuery = ({ before, separator }: Label): boolean => separator === "=" && /(?:[?&#]|&amp;|\\u0026)$/.test(before);

/** Whether an unquoted value is source code or prose rather than data. */
function isCodeOrProse(label: Label, value: string): boolean {
  if (VARIABLE.test(value)) return true;
  if (isQuery(label) || label.separator === ">") return false;
  if (CALL.test(value) && !/\)\w/.test(value)) return true;
  const isReference = /^[A-Za-z_$.]+$/.test(value) && isSecretName(value);
  // A keyword argument passes a variable of the same name; in a log, `password=secret` is the password.
  if (label.separator === "=") return isReference && (MEMBER.test(value) || /(?:\(|, )$/.test(label.before));
  if (DECLARATION.test(label.before) || /unexpected $/i.test(label.before)) return true;
  // "Failed to refresh token: Network error". A generated token is never one short word, but a password may be.
  const endsClause = /^(?:tokens?|auth|authorization|cookies?|credentials?|jwt|key|pass)$/i.test(label.name);
  const inSentence = /[a-z] $/i.test(label.before) || /^auth$/i.test(label.name);
  if (
    endsClause &&
    inSentence &&
    label.separator === ": " &&
    /^(?:[A-Z]?[a-z]{1,14}|\w+Error|[45]\d\d)[.:]?$/.test(value)
  )
    return true;
  // A Swift or Objective-C selector: `login(password:completion:)`.
  if (label.separator === ":" && /^[A-Za-z_:]+:(?:$|[)\]])/.test(value)) return true;
  if (isReference && (value === label.name || /[a-z](?:[A-Z]|_[a-z])/.test(value))) return true;
  // `john.smith` could be a password; `config.password` and `this.value` could hardly be.
  const isMember =
    MEMBER.test(value) && (isReference || /^(?:this|self)\./.test(value) || !/pass|pwd/i.test(label.name));
  return isMember || ORDINARY_WORD.test(value) || !/[\p{L}\d]/u.test(value);
}

function stopFor(label: Label): RegExp {
  if (/%3D/i.test(label.separator)) return END_OF_ENCODED_PARAMETER;
  if (label.separator === ">") return END_OF_ELEMENT;
  if (isQuery(label)) return END_OF_PARAMETER;
  if (/^\\*["'] ?:/.test(label.separator)) return END_OF_JSON_SCALAR;
  if (label.separator === "=" && label.before.endsWith(";")) return END_OF_SETTING;
  return END_OF_WORD;
}

function endOfLine(text: string, start: number): number {
  END_OF_LINE.lastIndex = start;
  for (let match = END_OF_LINE.exec(text); match; match = END_OF_LINE.exec(text)) {
    if (match[1] !== undefined) return match.index;
  }
  return text.length;
}

/** Brackets that close something opened before the value are not part of it. */
function withoutClosers(value: string): string {
  let end = value.length;
  while (end > 0 && ")]}".includes(value.charAt(end - 1)) && !value.endsWith("[redacted]", end)) end--;
  return value.slice(0, end);
}

/** How far an unquoted value at `start` reaches, and whether it is a secret. */
export function readBareValue(text: string, start: number, label: Label): { end: number; secret: boolean } {
  const stop = stopFor(label);
  const word = withoutClosers(text.slice(start, endAt(text, start, stop)));
  const end = start + word.length;
  if (SCHEME.test(word) && text[end] === " " && stop !== END_OF_PARAMETER) {
    const credential = withoutClosers(text.slice(end + 1, endAt(text, end + 1, END_OF_WORD)));
    const harmless = isHarmlessValue(label.name, credential) || isCodeOrProse(label, credential.slice(0, 200));
    return { end: end + 1 + credential.length, secret: !harmless };
  }
  if (isHarmlessValue(label.name, word) || isCodeOrProse(label, word.slice(0, 200))) return { end, secret: false };
  const isEnvLine = label.separator === "=" && /^[A-Z\d_]+$/.test(label.name) && label.before.endsWith("\n");
  if (stop !== END_OF_WORD || !(isHeaderName(label.name) || isEnvLine)) return { end, secret: true };
  return { end: start + text.slice(start, endOfLine(text, start)).trimEnd().length, secret: true };
}

/** The start of a query parameter's value, or undefined outside a query. */
export function readParameter(text: string, start: number, label: Label): string | undefined {
  // Bounded, because a parameter that turns out to be harmless is searched again for names inside it.
  const window = text.slice(start, start + 40);
  return isQuery(label) ? window.slice(0, endAt(window, 0, END_OF_PARAMETER)) : undefined;
}
