import { HOST_ID } from "../../widget/page/tree.ts";
import { createStore, type Store } from "./store.ts";

/** A browser may refuse storage altogether. The preference then lasts until the page is closed. */
function remembered(name: string, fallback: string): Store<string> {
  const key = `loopback:dashboard:${name}`;
  const store = createStore(fallback);
  try {
    store.set(localStorage.getItem(key) ?? fallback);
  } catch {}
  store.subscribe(() => {
    try {
      localStorage.setItem(key, store.get());
    } catch {}
  });
  return store;
}

/** How the history names this person. The hub says "human" when it is blank. */
export const authorName = remembered("author", "");
export const theme = remembered("theme", "system");
/** Single-key shortcuts get in the way of speech input, so they can be turned off. */
export const shortcuts = remembered("shortcuts", "on");

export function applyTheme(): void {
  document.documentElement.dataset.theme = theme.get();
  // The widget reads its settings when it starts, and its host's attribute from then on.
  Object.assign(window, { __loopbackConfig: { theme: theme.get() } });
  document.getElementById(HOST_ID)?.setAttribute("data-theme", theme.get());
}

theme.subscribe(applyTheme);
