// Walking the page as it is drawn: through open shadow roots and same-origin frames.
// Elements of a frame belong to another realm, so nothing here uses instanceof.
import { attempt } from "../util.ts";

export const HOST_ID = "loopback-widget-host";

export type Root = Document | ShadowRoot;

export const CONTROLS = "a,button,input,select,textarea,summary,label,[role=button],[role^=menuitem],[role=tab]";

export const rootOf = (element: Element): Root => element.getRootNode() as Root;

/** The frame that shows this element, unless it is in the widget's own document. */
export function frameOf(element: Element): Element | undefined {
  const page = element.ownerDocument;
  return (page !== document && page.defaultView?.frameElement) || undefined;
}

/** The shadow host or frame whose inside holds this element. */
export const containerOf = (element: Element): Element | undefined =>
  (rootOf(element) as ShadowRoot).host ?? frameOf(element);

export function insideOf(element: Element): Root | undefined {
  if (element.id === HOST_ID) return undefined;
  return element.shadowRoot ?? attempt(() => (element as HTMLIFrameElement).contentDocument) ?? undefined;
}

export const parentOf = (element: Element): Element | undefined =>
  element.assignedSlot ?? element.parentElement ?? containerOf(element);

/** The element, then each of its ancestors. */
export function lineage(element: Element | undefined): Element[] {
  const line: Element[] = [];
  for (let at = element; at; at = parentOf(at)) line.push(at);
  return line;
}

export const closest = (element: Element | undefined, selector: string): Element | undefined =>
  lineage(element).find((at) => at.matches(selector));

export function childrenOf(element: Element): Element[] {
  return [...(insideOf(element)?.children ?? []), ...element.children].filter((child) => child.id !== HOST_ID);
}

/** The focused element; the widget's host if the focus is in the widget. */
export function focused(root: Root = document): Element | undefined {
  const active = root.activeElement ?? undefined;
  const inside = active && insideOf(active);
  return (inside && focused(inside)) ?? active;
}
