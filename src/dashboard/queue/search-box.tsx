import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { useKeys } from "../lib/keys.ts";
import { navigate } from "../lib/router.tsx";
import { Key } from "../ui/button.tsx";
import { Icon } from "../ui/icons.tsx";
import { type QueueView, queuePath } from "./filters.ts";

const TYPING_PAUSE_MS = 250;

export function SearchBox({ view }: { view: QueueView }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  // Set only while the typing is ahead of the address.
  const [typed, setTyped] = useState<string>();
  useKeys({ "/": () => input.current?.select() });

  function search(): void {
    if (typed === undefined) return;
    // One search is one step back, however many pauses it was typed with.
    navigate(queuePath(view, { query: typed }), { replace: view.query !== undefined });
    setTyped(undefined);
  }
  const searchLater = useEffectEvent(search);
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => searchLater(), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);

  function leave(event: KeyboardEvent<HTMLInputElement>): void {
    if (event.nativeEvent.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.preventDefault();
    event.currentTarget.blur();
  }

  const text = typed ?? view.query ?? "";
  return (
    <search className="relative flex w-80 max-w-[65%] shrink-0 items-center">
      <Icon name="search" className="pointer-events-none absolute left-2.5 text-muted-foreground" />
      <input
        ref={input}
        type="search"
        aria-label="Search the queue"
        placeholder="Search the queue"
        maxLength={500}
        className="field border-border pl-8"
        value={text}
        onChange={(event) => setTyped(event.target.value)}
        onKeyDown={leave}
        onBlur={search}
      />
      {!text && (
        <span className="pointer-events-none absolute right-2 flex max-md:hidden">
          <Key>/</Key>
        </span>
      )}
    </search>
  );
}
