/** Where a value ends, in text that may be JSON escaped any number of times and cut off anywhere. */

/** A string's opening quote, with the backslashes that nesting has put before it. */
export interface Quote {
  mark: string;
  escapes: number;
}

export function quoteAt(text: string, index: number): Quote | undefined {
  let at = index;
  while (text[at] === "\\") at++;
  const mark = text[at];
  return mark === '"' || mark === "'" || mark === "`" ? { mark, escapes: at - index } : undefined;
}

export function spell(quote: Quote): string {
  return "\\".repeat(quote.escapes) + quote.mark;
}

/** The end of a string's content: its closing quote, the end of a string around it, or the end of the line. */
export function endOfString(text: string, start: number, quote: Quote): number {
  // Each level of nesting doubles the backslashes, so one in the content is written with this many.
  const backslash = 2 * (quote.escapes + 1);
  let run = 0;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === "\n" || character === "\r") return at;
    if (character === quote.mark) {
      if (run % backslash === quote.escapes) return at - quote.escapes;
      if (run < quote.escapes) return at - run;
    }
    run = character === "\\" ? run + 1 : 0;
  }
  return text.length;
}

/** Just past the bracket that closes the one at `start`. */
export function endOfBrackets(text: string, start: number): number {
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === "{" || character === "[") depth++;
    else if (character === "}" || character === "]") {
      if (--depth === 0) return at + 1;
    } else {
      const quote = quoteAt(text, at);
      if (quote) at = endOfString(text, at + quote.escapes + 1, quote) + quote.escapes;
      else while (text[at] === "\\" && text[at + 1] === "\\") at++;
    }
  }
  return text.length;
}

/** The first match of the global pattern `stop` from `start` on, or the end of the text. */
export function endAt(text: string, start: number, stop: RegExp): number {
  stop.lastIndex = start;
  return stop.exec(text)?.index ?? text.length;
}
