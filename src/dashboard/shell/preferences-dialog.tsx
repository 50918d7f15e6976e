import type { ReactNode } from "react";
import { authorName, shortcuts, theme } from "../lib/preferences.ts";
import { useStore } from "../lib/store.ts";
import { Dialog, Field } from "../ui/dialog.tsx";
import { Segments } from "../ui/segments.tsx";

export function PreferencesDialog({ onClose }: { onClose(): void }): ReactNode {
  return (
    <Dialog title="Preferences" onClose={onClose}>
      <div className="flex flex-col gap-4">
        <Field label="Your name in the history">
          <input
            className="field"
            placeholder="human"
            maxLength={100}
            value={useStore(authorName)}
            onChange={(event) => authorName.set(event.target.value)}
          />
        </Field>
        <div className="flex items-center justify-between font-medium">
          Theme
          <Segments label="Theme" values={["system", "light", "dark"]} value={useStore(theme)} onChoose={theme.set} />
        </div>
        <div className="flex items-center justify-between font-medium">
          Keyboard shortcuts
          <Segments
            label="Keyboard shortcuts"
            values={["on", "off"]}
            value={useStore(shortcuts)}
            onChoose={shortcuts.set}
          />
        </div>
        <p className="text-muted-foreground">These are kept in this browser, as you change them.</p>
      </div>
    </Dialog>
  );
}
