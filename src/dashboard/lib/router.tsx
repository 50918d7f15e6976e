import { type ComponentProps, type MouseEvent, type ReactNode, useEffect, useMemo } from "react";
import { createStore, useStore } from "./store.ts";

const address = createStore(location.href);
addEventListener("popstate", () => address.set(location.href));

export function useAddress(): URL {
  const href = useStore(address);
  return useMemo(() => new URL(href), [href]);
}

export function navigate(to: string, { replace = false }: { replace?: boolean } = {}): void {
  const isHere = new URL(to, location.href).href === location.href;
  history[replace || isHere ? "replaceState" : "pushState"](null, "", to);
  address.set(location.href);
  if (!replace) scrollTo(0, 0);
}

export function itemPath(id: string): string {
  return `/queue/${encodeURIComponent(id)}`;
}

/** A link within the dashboard. A click with a modifier is left to the browser. */
export function Link({ href, onClick, ...rest }: ComponentProps<"a"> & { href: string }): ReactNode {
  function follow(event: MouseEvent<HTMLAnchorElement>): void {
    onClick?.(event);
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(href);
  }
  return <a {...rest} href={href} onClick={follow} />;
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Loopback Hub`;
  }, [title]);
}
