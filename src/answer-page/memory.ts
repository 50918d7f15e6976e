// What the browser remembers. Storage may be full or switched off, and the page works without it.
import type { Picture, Question } from "./api.ts";

export interface Settings {
  theme: string;
  notify: boolean;
  enterSends: boolean;
  showCommands: boolean;
  /** Newest first. */
  history: string[];
}

export interface Draft {
  text: string;
  chosen: string[];
}

export interface Kept<T> {
  get(): T;
  set(changes: Partial<T>): void;
  forget(): void;
}

function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

function kept<T extends object>(name: string, defaults: T, area: () => Storage = () => localStorage): Kept<T> {
  const key = `loopback:ask:${name}`;
  let unsaved: T | undefined;
  // It is read each time, because another tab may have changed it.
  const get = (): T => unsaved ?? { ...defaults, ...attempt(() => JSON.parse(area().getItem(key) ?? "{}")) };
  return {
    get,
    set(changes: Partial<T>): void {
      unsaved = { ...get(), ...changes };
      attempt(() => {
        area().setItem(key, JSON.stringify(unsaved));
        unsaved = undefined;
      });
    },
    forget: () => attempt(() => area().removeItem(key)),
  };
}

export function settingsOf({ project_directory, project }: Question): Kept<Settings> {
  const defaults: Settings = { theme: "system", notify: true, enterSends: false, showCommands: false, history: [] };
  return kept(`settings:${project_directory?.replace(/[/\\]+$/, "") ?? project}`, defaults);
}

export const draftOf = (id: string): Kept<Draft> => kept<Draft>(`draft:${id}`, { text: "", chosen: [] });

/** Apart from the text, so that an image too large to store does not cost the words. */
export const draftImagesOf = (id: string): Kept<{ images: Picture[] }> =>
  kept<{ images: Picture[] }>(`images:${id}`, { images: [] });

export function forgetDraft(id: string): void {
  draftOf(id).forget();
  draftImagesOf(id).forget();
}

/** Held by this tab alone, and gone when it closes. */
export const commandKey: Kept<{ key: string }> = kept("command-key", { key: "" }, () => sessionStorage);
