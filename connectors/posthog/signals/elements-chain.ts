import { fieldsOf, listOf, textOf } from "../values.ts";

export interface ClickedElement {
  tag: string;
  text?: string;
  nthOfType?: number;
  /** HTML attributes by name. */
  attributes: Map<string, string>;
}

/** Bounds the work on a chain, which anyone with the public key can write. Real ones are a few thousand long. */
const LONGEST_CHAIN = 20_000;

const KEY = String.raw`(?:attr__[^\s"=]{1,100}|attr_id|attr_class|nth-child|nth-of-type|text|href)="`;
/** A tag and its classes, which may hold any character, up to the colon before the first key. */
const TAG = String.raw`([a-zA-Z][\w-]{0,100})(?:\.[^\s;"]{0,2000}?)?:`;
const HEAD = new RegExp(`${TAG}(?=${KEY}|;|$)`, "y");
/** An element with no keys looks too much like prose to be believed unless a real one, or the end, follows it. */
const NEXT_ELEMENT = new RegExp(`(?:;${TAG}){1,20}(?:${KEY}|$)`, "y");
const NEXT_KEY = new RegExp(KEY, "y");

function matchAt(pattern: RegExp, chain: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(chain);
}

/** The clicked element first, then its ancestors. Reading stops, without an error, where the text stops making sense. */
export function parseElementsChain(text: string): ClickedElement[] {
  const chain = text.slice(0, LONGEST_CHAIN);
  const elements: ClickedElement[] = [];
  let index = 0;
  for (let head = matchAt(HEAD, chain, 0); head; head = matchAt(HEAD, chain, ++index)) {
    index += head[0].length;
    const pairs = new Map<string, string>();
    for (let key = matchAt(NEXT_KEY, chain, index); key; key = matchAt(NEXT_KEY, chain, index)) {
      const start = index + key[0].length;
      const end = closingQuote(chain, start);
      pairs.set(key[0].slice(0, -2), chain.slice(start, end).replaceAll('\\"', '"'));
      index = end + 1;
    }
    elements.push(elementOf(head[1] ?? "", pairs));
  }
  return elements;
}

/**
 * Escapes cannot tell where a value ends: old SDKs leave quotes bare, and none escapes a backslash. So a quote ends
 * its value when what follows is another key, another element or nothing.
 */
function closingQuote(chain: string, start: number): number {
  for (let quote = chain.indexOf('"', start); quote >= 0; quote = chain.indexOf('"', quote + 1)) {
    const next = quote + 1;
    if (next === chain.length || matchAt(NEXT_KEY, chain, next)) return quote;
    if (matchAt(NEXT_ELEMENT, chain, next)) return quote;
  }
  return chain.length;
}

/** The `$elements` array that some SDK settings send in place of the chain. */
export function parseElementsArray(value: unknown): ClickedElement[] {
  return listOf(value)
    .slice(0, 100)
    .map(fieldsOf)
    .flatMap(({ tag_name, $el_text, nth_of_type, ...rest }) => {
      const entries = Object.entries({ ...rest, text: $el_text, "nth-of-type": nth_of_type });
      const pairs = new Map(entries.map(([key, given]) => [key, textOf(given) ?? ""]));
      return typeof tag_name === "string" && /^[a-z][\w-]*$/i.test(tag_name) ? [elementOf(tag_name, pairs)] : [];
    });
}

function elementOf(tag: string, pairs: Map<string, string>): ClickedElement {
  const attributes = new Map<string, string>();
  for (const [key, value] of pairs) {
    const name = key === "href" ? key : /^attr__?(.+)/.exec(key)?.[1];
    if (name && value) attributes.set(name, value);
  }
  const nthOfType = Number(pairs.get("nth-of-type"));
  return {
    tag: tag.toLowerCase(),
    text: textOf(pairs.get("text")),
    nthOfType: Number.isInteger(nthOfType) && nthOfType > 0 ? nthOfType : undefined,
    attributes,
  };
}
