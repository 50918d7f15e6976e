import type { ReactNode } from "react";

export function PageHeader({ children }: { children: ReactNode }): ReactNode {
  return <div className="flex h-12 items-center gap-2 border-b px-4">{children}</div>;
}
