import type { ReactNode } from "react";

interface SegmentsProps<Value extends string> {
  label: string;
  values: readonly Value[];
  value: string;
  onChoose(value: Value): void;
}

/** A choice among a few short words, all in view. */
export function Segments<Value extends string>({ label, values, value, onChoose }: SegmentsProps<Value>): ReactNode {
  return (
    <fieldset aria-label={label} className="inline-flex rounded-md bg-muted p-0.5">
      {values.map((choice) => (
        <button
          key={choice}
          type="button"
          aria-pressed={choice === value}
          onClick={() => onChoose(choice)}
          className="h-6 rounded px-2 font-medium text-muted-foreground text-xs capitalize aria-pressed:bg-background aria-pressed:text-foreground aria-pressed:shadow-xs"
        >
          {choice}
        </button>
      ))}
    </fieldset>
  );
}
