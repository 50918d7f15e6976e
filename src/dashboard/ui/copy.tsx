import type { ReactNode } from "react";
import { Button } from "./button.tsx";
import { tell, tellFailure } from "./toasts.tsx";

export async function copy(text: string, what: string): Promise<void> {
  const isCopied = await navigator.clipboard?.writeText(text).then(
    () => true,
    () => false,
  );
  if (isCopied || copyBySelection(text)) tell(`Copied ${what}`);
  else tellFailure({ message: `The browser would not copy it. Here it is: ${text}` });
}

/** A hub reached over plain HTTP on a network has no Clipboard API. */
function copyBySelection(text: string): boolean {
  const focused = document.activeElement as HTMLElement | null;
  const area = Object.assign(document.createElement("textarea"), { value: text, className: "fixed top-0 opacity-0" });
  document.body.append(area);
  area.select();
  const isCopied = document.execCommand("copy");
  area.remove();
  focused?.focus();
  return isCopied;
}

export function Snippet({ what, children }: { what: string; children: string }): ReactNode {
  return (
    <div className="flex items-start gap-2 rounded-md border bg-subtle p-1 pl-3 text-left">
      <code className="reported grow py-1.5 text-xs">{children}</code>
      <Button look="quiet" icon="copy" label={`Copy ${what}`} onClick={() => copy(children, what)} />
    </div>
  );
}
