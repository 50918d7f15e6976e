import { type ReactNode, useState } from "react";
import { classes } from "../lib/format.ts";
import { Icon } from "./icons.tsx";

interface FoldProps {
  summary: ReactNode;
  startsOpen?: boolean;
  children: ReactNode;
}

/** What is folded away is not drawn, since a crash may bring 200 threads of 250 frames. */
export function Fold({ summary, startsOpen = false, children }: FoldProps): ReactNode {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="flex items-start gap-1.5 px-3 py-2 hover:bg-subtle">
        <Icon name="right" className={classes("mt-[3px] text-muted-foreground", isOpen && "rotate-90")} />
        <span className="min-w-0 grow">{summary}</span>
      </summary>
      {isOpen && children}
    </details>
  );
}
