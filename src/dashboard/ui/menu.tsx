import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";
import { Icon, type IconName } from "./icons.tsx";

const ROW =
  "flex min-h-7 cursor-pointer select-none items-center gap-2 rounded px-2 outline-none data-highlighted:bg-accent pointer-coarse:min-h-9";

interface MenuProps {
  trigger: ReactNode;
  onOpenChange?(isOpen: boolean): void;
  children?: ReactNode;
}

export function Menu({ trigger, onOpenChange, children }: MenuProps): ReactNode {
  return (
    // A modal menu locks scrolling with a style element, which the page's policy forbids.
    <DropdownMenu.Root modal={false} onOpenChange={onOpenChange}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal container={document.querySelector("main")}>
        <DropdownMenu.Content
          align="start"
          sideOffset={4}
          collisionPadding={8}
          className="z-40 max-h-[min(24rem,var(--radix-dropdown-menu-content-available-height))] min-w-44 max-w-72 overflow-y-auto rounded-lg border bg-popover p-1 shadow-lg outline-none"
        >
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export function MenuAction(props: { icon: IconName; onSelect(): void; children: ReactNode }): ReactNode {
  // The menu first hands focus back to its button, which is where a dialog opened from it should return.
  return (
    <DropdownMenu.Item className={ROW} onSelect={() => setTimeout(props.onSelect, 10)}>
      <Icon name={props.icon} className="text-muted-foreground" />
      {props.children}
    </DropdownMenu.Item>
  );
}

export interface Choice<Value extends string = string> {
  value: Value;
  label: string;
  mark?: ReactNode;
}

interface ChoiceMenuProps<Value extends string> extends MenuProps {
  choices: Choice<Value>[];
  value?: string;
  onChoose(value: Value): void;
}

export function ChoiceMenu<Value extends string>(props: ChoiceMenuProps<Value>): ReactNode {
  return (
    <Menu trigger={props.trigger} onOpenChange={props.onOpenChange}>
      <DropdownMenu.RadioGroup value={props.value}>
        {props.choices.map(({ value, label, mark }) => (
          <DropdownMenu.RadioItem
            key={value}
            value={value}
            className={ROW}
            onSelect={() => value !== props.value && props.onChoose(value)}
          >
            {mark}
            <span className="grow truncate">{label}</span>
            <DropdownMenu.ItemIndicator>
              <Icon name="check" />
            </DropdownMenu.ItemIndicator>
          </DropdownMenu.RadioItem>
        ))}
      </DropdownMenu.RadioGroup>
      {props.children && (
        <DropdownMenu.Item disabled className="px-2 py-1 text-muted-foreground">
          {props.children}
        </DropdownMenu.Item>
      )}
    </Menu>
  );
}
