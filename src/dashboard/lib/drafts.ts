import { useState } from "react";

const drafts = new Map<string, string>();

/** Text that is still there after a look at another view. */
export function useDraft(key: string): [text: string, setText: (text: string) => void] {
  const [text, setText] = useState(drafts.get(key) ?? "");
  return [
    text,
    (next) => {
      drafts.set(key, next);
      setText(next);
    },
  ];
}
