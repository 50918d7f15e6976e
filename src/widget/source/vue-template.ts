// Vue records which file drew an element, but not which line. The line is found by looking for the tag in that file.
import { squeeze } from "../util.ts";

/** What is known at run time about the tag being looked for. */
export interface Wanted {
  /** The names it may be written under. */
  names: string[];
  props: Record<string, unknown>;
  /** The text that it shows. */
  text: string;
}

interface Tag {
  line: number;
  /** Attributes with a fixed value. */
  fixed: [name: string, value: string][];
  /** The names of the props and listeners that it binds, as they appear at run time. */
  bound: string[];
  /** Whether it may pass props that the template does not name. */
  isOpenEnded: boolean;
  /** The fixed text with which its content starts. */
  text: string;
}

const TAG = /<([A-Za-z][\w.-]*)((?:"[^"]*"|'[^']*'|[^>"'])*)>([^<{]*)/g;
const ATTRIBUTE = /([^\s=/]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?/g;
const NOT_TEMPLATE = /<!--.*?-->|<(script|style)\b.*?<\/\1>/gs;

/** `my-button` and `MyButton` are one name. */
const fold = (name: string): string => name.replaceAll("-", "").toLowerCase();

function tagsIn(source: string, names: string[]): Tag[] {
  const template = source.replace(NOT_TEMPLATE, (block) => block.replace(/[^\n]/g, ""));
  const tags: Tag[] = [];
  for (const { 1: name = "", 2: attributes = "", 3: text = "", index } of template.matchAll(TAG)) {
    if (!names.map(fold).includes(fold(name))) continue;
    const line = template.slice(0, index).split("\n").length;
    const tag: Tag = {
      line,
      fixed: [],
      bound: [],
      isOpenEnded: false,
      text: attributes.endsWith("/") ? "" : squeeze(text),
    };
    for (const [, written = "", ...values] of attributes.matchAll(ATTRIBUTE)) {
      const [, directive, argument] = /^(:|@|v-bind:|v-on:)([\w:-]+)/.exec(written) ?? [];
      if (argument) tag.bound.push(fold(/@|on/.test(directive ?? "") ? `on${argument}` : argument));
      else if (/^(v-(bind|on|model|html|text)|[:@])/.test(written)) tag.isOpenEnded = true;
      else if (!/^(v-|#)/.test(written)) tag.fixed.push([fold(written), values.find(Boolean) ?? ""]);
    }
    tags.push(tag);
  }
  return tags;
}

/** Whether the tag could have produced these props. */
function fits(tag: Tag, props: Map<string, unknown>): boolean {
  const fixedAgree = tag.fixed.every(([name, value]) => {
    if (/^(style|ref|key|is)$/.test(name) || value.includes("&")) return true;
    const actual = String(props.get(name) ?? "");
    if (name !== "class") return props.has(name) && actual === value;
    return value.split(/\s+/).every((part) => !part || actual.split(/\s+/).includes(part));
  });
  // Listeners with modifiers gain a suffix, as in onClickOnce.
  return (
    fixedAgree &&
    tag.bound.every((name) => /^(key|ref|is)$/.test(name) || [...props.keys()].some((key) => key.startsWith(name)))
  );
}

/** The line of the only tag that fits. When several fit equally well there is no line, since a guess would mislead. */
export function lineOf(source: string, wanted: Wanted): number | undefined {
  const props = new Map(Object.entries(wanted.props).map(([name, value]) => [fold(name), value]));
  const text = squeeze(wanted.text);
  const named = (tag: Tag, key: string): boolean =>
    [...tag.bound, ...tag.fixed.map(([name]) => name)].some((name) => key.startsWith(name));
  const tests: ((tag: Tag) => boolean)[] = [
    (tag) => fits(tag, props),
    (tag) => tag.isOpenEnded || [...props.keys()].every((key) => /^(key|ref)/.test(key) || named(tag, key)),
    (tag) => tag.text.includes("&") || text.includes(tag.text),
    (tag) => tag.text !== "" && tag.text === text,
  ];
  let candidates = tagsIn(source, wanted.names);
  for (const test of tests) if (candidates.length > 1) candidates = candidates.filter(test);
  return candidates.length === 1 ? candidates[0]?.line : undefined;
}
