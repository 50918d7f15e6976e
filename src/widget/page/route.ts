import { clip } from "../util.ts";

/** The path, and the fragment too where it is a route (`#/cart`) and not an anchor (`#reviews`). */
export function currentRoute(): string {
  return clip(location.pathname + (/^#!?\/[^?]*/.exec(location.hash)?.[0] ?? ""), 500);
}

export function onRouteChange(listener: () => void): void {
  let route = currentRoute();
  function check(): void {
    if (route === currentRoute()) return;
    route = currentRoute();
    listener();
  }
  addEventListener("popstate", check);
  addEventListener("hashchange", check);
  // Nothing announces pushState in browsers without the Navigation API. Looking is safer than patching history,
  // which routers patch too and a content script cannot reach.
  const { navigation } = window as { navigation?: EventTarget };
  navigation?.addEventListener("currententrychange", check);
  setInterval(check, 250);
}
