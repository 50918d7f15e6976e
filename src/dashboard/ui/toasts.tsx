import type { ReactNode } from "react";
import { createStore, useStore } from "../lib/store.ts";
import { Button } from "./button.tsx";
import { Icon } from "./icons.tsx";

const SHOWN_MS = 4000;

const toast = createStore<{ text: string; isFailure: boolean } | undefined>(undefined);

export function tell(text: string): void {
  const told = { text, isFailure: false };
  toast.set(told);
  setTimeout(() => toast.get() === told && toast.set(undefined), SHOWN_MS);
}

/** A failure stays until it is dismissed or replaced. */
export function tellFailure({ message }: { message: string }): void {
  toast.set({ text: message, isFailure: true });
}

export function Toasts(): ReactNode {
  const shown = useStore(toast);
  return (
    <div role="status" className="pointer-events-none fixed inset-x-3 bottom-20 z-50 flex justify-center">
      {shown && (
        <div className="pointer-events-auto flex max-w-xl items-center gap-2.5 rounded-lg border bg-popover py-1.5 pr-1.5 pl-3 shadow-lg">
          <Icon
            name={shown.isFailure ? "alert" : "check"}
            className={shown.isFailure ? "text-destructive" : "text-success"}
          />
          <span className="wrap-anywhere">{shown.text}</span>
          <Button look="quiet" icon="close" label="Dismiss" onClick={() => toast.set(undefined)} />
        </div>
      )}
    </div>
  );
}
