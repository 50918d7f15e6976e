/** What follows a name that is a type: class, struct, enum, protocol or extension. */
const TYPE_KIND = /[CVOPE]/;
const MOST_WORDS = 26;

/** Reads the names at the start of a mangled symbol, which may refer back to words of earlier names. */
class NameReader {
  at = 0;
  readonly #text: string;
  readonly #words: string[] = [];

  constructor(text: string) {
    this.#text = text;
  }

  peek(): string {
    return this.#text.charAt(this.at);
  }

  name(): string | undefined {
    if (this.peek() !== "0") return this.#literal();
    this.at++;
    let name = "";
    for (;;) {
      const letter = this.peek();
      const isReference = /[A-Za-z]/.test(letter);
      const part = isReference ? this.#words[Number.parseInt(letter, 36) - 10] : this.#literal();
      if (part === undefined) return undefined;
      name += part;
      if (isReference) this.at++;
      // A capital marks the last reference. One more literal follows it, or a zero for none.
      if (!/[A-Z]/.test(letter)) continue;
      if (this.peek() !== "0") return name + (this.#literal() ?? "");
      this.at++;
      return name;
    }
  }

  #literal(): string | undefined {
    const digits = /^[1-9]\d{0,2}/.exec(this.#text.slice(this.at, this.at + 3))?.[0];
    if (digits === undefined) return undefined;
    const start = this.at + digits.length;
    this.at = start + Number(digits);
    const literal = this.#text.slice(start, this.at);
    for (const word of literal.match(/[A-Z]+[^A-Z_]*|[a-z][^A-Z_]*/g) ?? []) {
      if (word.length > 1 && this.#words.length < MOST_WORDS) this.#words.push(word);
    }
    return literal;
  }
}

/**
 * `$s4Shop4CartC5totalSiyF` becomes `Shop.Cart.total`. `Thread.callStackSymbols` prints only such symbols. This is not a
 * demangler: signatures are dropped, and a symbol that does not start with plain names is returned as it came.
 */
export function readableSymbol(symbol: string): string {
  const prefix = /^_?\$[sS]/.exec(symbol)?.[0];
  if (!prefix) return symbol;
  const reader = new NameReader(symbol.slice(prefix.length, 500));
  const module = reader.name();
  if (module === undefined) return symbol;
  const names = [module];
  for (let name = reader.name(); name !== undefined; name = reader.name()) {
    names.push(name);
    if (!TYPE_KIND.test(reader.peek())) return names.join(".");
    reader.at++;
  }
  return symbol;
}
