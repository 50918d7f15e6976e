import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { type Child, h } from "./dom.ts";

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'", nbsp: "\u00a0" };

/** Only the lexer is used. HTML in a prompt is shown as it was written, and an image is a link, so nothing loads. */
export function renderMarkdown(source: string): Child[] {
  try {
    return nodes(Lexer.lex(source, { gfm: true, breaks: true }));
  } catch {
    // Nesting deep enough to exhaust the stack.
    return [h("p", { class: "plain" }, source)];
  }
}

function nodes(tokens: Token[]): Child[] {
  return (tokens as MarkedToken[]).flatMap(node);
}

function node(token: MarkedToken): Child | Child[] {
  switch (token.type) {
    case "space":
    case "def":
      return [];
    case "paragraph":
      return h("p", {}, ...nodes(token.tokens));
    case "heading":
      // A prompt may start at any depth, and the page has its own first level.
      return h("h2", { "data-depth": token.depth }, ...nodes(token.tokens));
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return h(token.type, {}, ...nodes(token.tokens));
    case "br":
    case "hr":
      return h(token.type);
    case "code":
      return h("pre", {}, h("code", {}, token.text));
    case "codespan":
      return h("code", {}, token.text);
    case "list": {
      const items = token.items.map((item) => h("li", {}, ...nodes(item.tokens)));
      return token.ordered ? h("ol", { start: token.start }, ...items) : h("ul", {}, ...items);
    }
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return table(token);
    case "link":
      return link(token.href, nodes(token.tokens));
    case "image":
      return link(token.href, [token.text || token.href]);
    case "escape":
      return token.text;
    case "text":
      return token.tokens ? nodes(token.tokens) : token.text.replace(/&(amp|lt|gt|quot|#39|nbsp);/g, entity);
    case "html":
      return h(token.block ? "p" : "span", { class: "plain" }, token.raw);
    default:
      return token.raw;
  }
}

function entity(whole: string, name: string): string {
  return ENTITIES[name] ?? whole;
}

function link(href: string, label: Child[]): Child | Child[] {
  if (!/^https?:\/\//i.test(href)) return label;
  return h("a", { href, title: href, target: "_blank", rel: "noopener noreferrer" }, ...label);
}

function table({ header, rows }: Tokens.Table): HTMLElement {
  const row = (tag: "th" | "td", cells: Tokens.TableCell[]): HTMLElement =>
    h("tr", {}, ...cells.map(({ align, tokens }) => h(tag, { class: align ?? undefined }, ...nodes(tokens))));
  const body = h("tbody", {}, ...rows.map((cells) => row("td", cells)));
  return h("div", { class: "table", tabindex: 0 }, h("table", {}, h("thead", {}, row("th", header)), body));
}
