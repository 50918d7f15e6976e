import type { ClickedElement } from "./elements-chain.ts";
import { maskVariables, templatePath } from "./masks.ts";

/** Attributes that developers write to name an element. Other `data-*` ones tend to hold state or a record's id. */
const NAMING = ["data-attr", "data-testid", "data-test-id", "data-test", "data-cy", "data-qa", "name"];
/** Ids that frameworks make up on each render, such as `:r1:`, `radix-3` and `row-8841`. */
const GENERATED_ID = /[:«]|^_r_|\d{3}|^(radix|headlessui|mui|ember|react-aria|react-select|mat-|cdk-).*\d/i;
const CONTROLS = ["a", "button", "summary", "label", "select"];

/** A click on a button's icon and one on its label are clicks on the button. */
export function fromControl(elements: ClickedElement[]): ClickedElement[] {
  const isControl = ({ tag, attributes }: ClickedElement): boolean =>
    CONTROLS.includes(tag) || attributes.get("role") === "button";
  return elements.slice(Math.max(0, elements.slice(0, 4).findIndex(isControl)));
}

/** A CSS selector from the element up to the nearest ancestor with a name of its own. */
export function selectorOf(elements: ClickedElement[]): string {
  const steps: string[] = [];
  for (const element of elements.slice(0, 12)) {
    const { tag, nthOfType } = element;
    const name = nameOf(element);
    const isRoot = tag === "body" || tag === "html";
    steps.unshift(name ?? (nthOfType && !isRoot ? `${tag}:nth-of-type(${nthOfType})` : tag));
    if (name || isRoot) break;
  }
  return steps.join(" > ");
}

/** What stays the same about an element from one user's page to the next. Its position in a list does not. */
export function identityOf(elements: ClickedElement[], text: string | undefined): unknown[] {
  const [target] = elements;
  if (!target) return [maskVariables(text ?? "")];
  // An id is unique on its page, so the label is free to change with the price or the language.
  if (stableId(target)) return [nameOf(target)];
  const label = text ?? target.attributes.get("aria-label");
  const name = nameOf(target);
  if (name || label) return [maskVariables(name ?? target.tag), maskVariables(label ?? "")];
  const link = templatePath(target.attributes.get("href")?.split(/[?#]/, 1)[0] ?? "");
  return [selectorOf(elements).replace(/:nth-of-type\(\d+\)/g, ""), link, target.attributes.get("class")];
}

function stableId({ attributes }: ClickedElement): string | undefined {
  const id = attributes.get("id");
  return id && !GENERATED_ID.test(id) ? id : undefined;
}

function nameOf(element: ClickedElement): string | undefined {
  const { tag, attributes } = element;
  const id = stableId(element);
  if (id) return /^[a-z_][\w-]*$/i.test(id) ? `${tag}#${id}` : `${tag}[id=${cssString(id)}]`;
  const name = NAMING.find((candidate) => attributes.has(candidate));
  return name && `${tag}[${name}=${cssString(attributes.get(name) ?? "")}]`;
}

function cssString(value: string): string {
  return `"${value.replace(/["\\]/g, "\\$&").replace(/[\n\r\f]/g, (end) => `\\${end.charCodeAt(0).toString(16)} `)}"`;
}
