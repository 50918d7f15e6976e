import { type KeyboardEvent as ReactKeyboardEvent, useEffect, useEffectEvent } from "react";
import { HOST_ID } from "../../widget/page/tree.ts";
import { shortcuts } from "./preferences.ts";

/** Places where a key already means something. */
const BUSY = `input:not([type=checkbox]), textarea, select, [role=menu], #${HOST_ID}`;

/** Binds single keys, by `KeyboardEvent.key`, for as long as the component is on the page. */
export function useKeys(bindings: Record<string, () => void>): void {
  const handle = useEffectEvent((event: KeyboardEvent): void => {
    const action = bindings[event.key];
    if (!action || event.defaultPrevented || event.metaKey || event.ctrlKey || event.altKey) return;
    if (shortcuts.get() === "off" || (event.target as Element).closest?.(BUSY)) return;
    // The focus falls out of a dialog when the button that held it is disabled.
    if (document.querySelector("dialog[open]")) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => handle(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}

export function submitOnModEnter(event: ReactKeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) event.currentTarget.form?.requestSubmit();
}
