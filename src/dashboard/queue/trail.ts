import { createStore } from "../lib/store.ts";

/** The list as it was last seen, so that an item's page can step through it and lead back to it. */
export const lastList = createStore<{ path: string; ids: string[] }>({ path: "/queue", ids: [] });

/** The item whose page was just left. Its row takes the focus. */
export const lastOpened = createStore<string | undefined>(undefined);
