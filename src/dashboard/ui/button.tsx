import type { ComponentProps, ReactNode } from "react";
import { classes } from "../lib/format.ts";
import { Icon, type IconName } from "./icons.tsx";

const LOOKS = {
  plain: "border bg-background enabled:hover:bg-muted",
  quiet: "text-muted-foreground enabled:hover:bg-accent enabled:hover:text-foreground",
  chosen: "border border-ring/40 bg-ring/10 text-link",
  primary: "bg-primary text-primary-foreground enabled:hover:opacity-85",
  danger: "bg-destructive text-destructive-foreground enabled:hover:opacity-85",
};

export interface ButtonProps extends ComponentProps<"button"> {
  look?: keyof typeof LOOKS;
  icon?: IconName;
  /** Names a button that shows only its icon. */
  label?: string;
}

export function Button({ look = "plain", icon, label, className, children, ...rest }: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      {...rest}
      className={classes(
        "inline-flex h-7 max-w-full shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-md font-medium disabled:opacity-50 pointer-coarse:h-9",
        children ? "px-2.5" : "aspect-square",
        LOOKS[look],
        className,
      )}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export function Key({ children }: { children: string }): ReactNode {
  return (
    <kbd className="inline-block min-w-5 rounded border bg-subtle px-1 text-center font-sans text-muted-foreground text-xs">
      {children}
    </kbd>
  );
}
