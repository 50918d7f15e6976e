import type { ReactNode } from "react";
import { keyed } from "../lib/format.ts";
import { itemPath, Link } from "../lib/router.tsx";

/** An address, less the punctuation that ends its sentence, or an item's id. */
const LINKABLE = /(https?:\/\/[^\s<>"]*[^\s<>".,;:!?)\]'”]|\bfb_\w+)/;

function isWebAddress(url: string): boolean {
  return /^https?:\/\//i.test(url) && URL.canParse(url);
}

/** The one place where a reported address becomes a link. Anything but http(s) stays text. */
export function WebLink({ url, children = url }: { url: string | undefined; children?: ReactNode }): ReactNode {
  if (!url || !isWebAddress(url)) return <span>{children}</span>;
  return (
    <a href={url} target="_blank" rel="noreferrer" className="link">
      {children}
    </a>
  );
}

/** Plain text in which addresses and item ids can be followed. */
export function Linked({ children }: { children: string }): ReactNode {
  return keyed(children.split(LINKABLE)).map(([place, part]) => {
    if (place % 2 === 0) return part;
    if (!part.startsWith("fb_")) return <WebLink key={place} url={part} />;
    return (
      <Link key={place} href={itemPath(part)} className="link">
        {part}
      </Link>
    );
  });
}

/** The hub's own messages put commands and settings in backticks. */
export function WithCode({ children }: { children: string }): ReactNode {
  return keyed(children.split(/`([^`]+)`/)).map(([place, part]) =>
    place % 2 === 0 ? (
      part
    ) : (
      <code key={place} className="rounded bg-foreground/8 px-1 text-xs">
        {part}
      </code>
    ),
  );
}
