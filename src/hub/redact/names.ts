/** Every secret name holds one of these, so text with none of them needs no closer look. */
export const NAME_HINT =
  /pass|pwd|secret|token|key|auth|cookie|credential|jwt|sess|sig|code|otp|cv[vc]|[cx]srf|bearer/i;

const LONGEST_NAME = 100;

const KEY_KINDS =
  "api|access|secret|private|signing|encryption|master|license|licence|account|subscription|auth|app|application|" +
  "client|service|role|admin|session|ssh|deploy|functions|hmac|aes|shared|consumer|webhook|jwt";
/** Matched against the end of a name, whatever its case and separators. */
const SECRET_ENDING = new RegExp(
  "(?:passwords?|passwd|passphrase|passcode|pwd|secrets?|token|(?:access|refresh|auth|api)tokens|authorization|" +
    `cookies?|credentials?|jwt|bearer|phpsessid|jsessionid|codeverifier|(?:${KEY_KINDS})keys?)$`,
);
/** Too short to trust inside another word: `bypass`, `oauth`. */
const SECRET_LAST_WORD = /^(?:pass|auth|t?otp|cv[vc]|[cx]srf)$/;
/** Words after which a name still means the secret: `password_confirmation`, `SECRET_KEY_BASE`, `password2`. */
const QUALIFIER =
  /^(?:\d+|v|confirm|confirmation|again|hash|digest|value|string|base|b|header|raw|plain|pem|prod|live)$/;
/** Cursors, parsers and language models have tokens too. */
const NOT_SECRET =
  /(?:(?:page|next|continuation|pagination|sync|cancellation|cancel|design|unexpected|eos|bos|pad|first|per)token|(?:render|first|second)pass|oldpwd)$/;
/** `InvalidToken: …` is an exception and `has_password` a fact about one. */
const STATEMENT = /^(?:invalid|expired|missing|malformed|bad|has|is|show|forgot)$/;

function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? []).map((word) => word.toLowerCase());
}

/** Whether a field, header, variable or flag of this name holds a credential. */
export function isSecretName(name: string): boolean {
  if (name.length > LONGEST_NAME || !NAME_HINT.test(name)) return false;
  const words = wordsOf(name);
  while (words.length > 1 && QUALIFIER.test(words.at(-1) ?? "")) words.pop();
  const joined = words.join("");
  if (NOT_SECRET.test(joined) || STATEMENT.test(words.at(-2) ?? "")) return false;
  if (SECRET_ENDING.test(joined) || SECRET_LAST_WORD.test(words.at(-1) ?? "")) return true;
  return (
    /^[A-Z\d_]+_KEY$/.test(name) && !/(?:public|cache|primary|foreign|sort|partition|idempotency)key$/.test(joined)
  );
}

/** Names that are ordinary elsewhere, but in a query carry an API key, an OAuth code or a signature. */
export function isSecretParameter(name: string, value: string | undefined): boolean {
  if (value === undefined) return false;
  if (/^(?:sig|(?:[\w-]{0,20}[-_])?signature)$/i.test(name)) return true;
  return /^(?:key|code)$/i.test(name) && value.length >= 12 && /\d/.test(value);
}

/** These headers' values hold spaces and semicolons, so they run to the end of the line. */
export function isHeaderName(name: string): boolean {
  return /(?:authorization|cookies?)$/i.test(name);
}

const NOTHING = /^(?:|null|nil|none|undefined|true|false|\*+|\[(?:filtered|redacted)\]|<redacted>)$/i;

/** Values that explain a bug and open nothing: an empty token, `Bearer undefined`, fetch's `credentials: "include"`. */
export function isHarmlessValue(name: string, value: string): boolean {
  if (NOTHING.test(value) || /^(?:Bearer|Basic)(?: (?:undefined|null|nil|None)?)?$/.test(value)) return true;
  if (name === "PWD") return /^(?:\/|[A-Z]:\\)/.test(value);
  return name === "credentials" && /^(?:include|omit|same-origin)$/.test(value);
}
