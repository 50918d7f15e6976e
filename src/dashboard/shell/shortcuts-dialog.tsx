import type { ReactNode } from "react";
import { Key } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";

const SHORTCUTS: Record<string, [does: string, ...keys: string[]][]> = {
  "In the queue": [
    ["Next, previous row", "j", "k"],
    ["Open", "Enter"],
    ["Select", "x"],
    ["Search", "/"],
    ["Previous, next page", "[", "]"],
    ["Clear the selection", "Esc"],
  ],
  "On an item": [
    ["Next, previous item", "j", "k"],
    ["Comment", "c"],
    ["Edit", "e"],
    ["Copy a prompt", "p"],
    ["Back to the queue", "Esc"],
  ],
};

export function ShortcutsDialog({ onClose }: { onClose(): void }): ReactNode {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <div className="grid gap-x-8 gap-y-4 sm:grid-cols-2">
        {Object.entries(SHORTCUTS).map(([place, rows]) => (
          <div key={place}>
            <h3 className="mb-1 font-medium text-muted-foreground text-xs">{place}</h3>
            {rows.map(([does, ...keys]) => (
              <p key={does} className="flex h-7 items-center gap-1">
                <span className="grow">{does}</span>
                {keys.map((key) => (
                  <Key key={key}>{key}</Key>
                ))}
              </p>
            ))}
          </div>
        ))}
      </div>
    </Dialog>
  );
}
