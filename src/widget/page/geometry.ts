import { frameOf, HOST_ID, insideOf, lineage, type Root } from "./tree.ts";

/** In the coordinates of the widget's viewport. */
export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

function originOf(element: Element): [x: number, y: number] {
  const frame = frameOf(element);
  if (!frame) return [0, 0];
  const { left, top } = boxOf(frame);
  const style = getComputedStyle(frame);
  return [
    left + frame.clientLeft + parseFloat(style.paddingLeft),
    top + frame.clientTop + parseFloat(style.paddingTop),
  ];
}

export function boxOf(element: Element): Box {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const [x, y] = originOf(element);
  return { left: left + x, top: top + y, right: right + x, bottom: bottom + y };
}

/** What is on screen, which on a phone leaves out the keyboard. */
export function viewportBox(): Box {
  const { offsetLeft = 0, offsetTop = 0, width = innerWidth, height = innerHeight } = window.visualViewport ?? {};
  return { left: offsetLeft, top: offsetTop, right: offsetLeft + width, bottom: offsetTop + height };
}

export const hasArea = (box: Box): boolean => box.right > box.left && box.bottom > box.top;

function overlap(a: Box, b: Box): Box {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

const isPage = (element: Element): boolean => element.matches("html,body");

/** The part of an element that its scroll containers, frames and the viewport let through. */
export function visibleBox(element: Element): Box | undefined {
  if (!element.isConnected || getComputedStyle(element).visibility === "hidden") return undefined;
  let box = overlap(boxOf(element), viewportBox());
  let position = getComputedStyle(element).position;
  for (const ancestor of lineage(element).slice(1)) {
    if (!hasArea(box)) break;
    const style = getComputedStyle(ancestor);
    const isFrame = ancestor.localName === "iframe";
    // A positioned element is clipped only from its containing block upward.
    const escapes = position === "fixed" || (position === "absolute" && style.position === "static");
    if (escapes && !isFrame) continue;
    position = style.position;
    const clips = style.overflow !== "visible" && style.display !== "contents" && !isPage(ancestor);
    if (isFrame || clips) box = overlap(box, boxOf(ancestor));
  }
  return hasArea(box) ? box : undefined;
}

/** The app's topmost element at a point, looking through the widget. */
export function elementAt(x: number, y: number, root: Root = document): Element | undefined {
  const first = root.firstElementChild;
  const [left, top] = first ? originOf(first) : [0, 0];
  const hit = root.elementsFromPoint(x - left, y - top).find((at) => at.id !== HOST_ID && at.getRootNode() === root);
  if (!hit) return undefined;
  // Design systems give disabled controls `pointer-events: none`, which hides them from hit tests.
  const disabled = [...hit.querySelectorAll(":disabled:not(fieldset),[aria-disabled=true]")].find((control) => {
    const box = getComputedStyle(control).pointerEvents === "none" && visibleBox(control);
    return box && x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
  });
  const inside = insideOf(hit);
  return disabled ?? (inside && elementAt(x, y, inside)) ?? hit;
}

/** Whether a dialog, its backdrop or a sticky bar lies over the middle of the element's visible part. */
export function isCovered(element: Element, box: Box): boolean {
  const own = lineage(element);
  const over = lineage(elementAt((box.left + box.right) / 2, (box.top + box.bottom) / 2));
  if (over.includes(element)) return false;
  return over.some((at) => !own.includes(at) && /fixed|sticky/.test(getComputedStyle(at).position));
}

/** Scrolls what a wheel or a finger would have scrolled, had it reached this element. */
export function scrollFrom(element: Element | undefined, left: number, top: number): void {
  for (const at of lineage(element)) {
    const scrolls = at === at.ownerDocument.scrollingElement || /auto|scroll/.test(getComputedStyle(at).overflow);
    if (!scrolls) continue;
    const { scrollLeft, scrollTop } = at;
    at.scrollBy({ left, top, behavior: "instant" });
    if (at.scrollLeft !== scrollLeft || at.scrollTop !== scrollTop) return;
  }
}
