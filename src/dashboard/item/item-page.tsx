import type { ReactNode } from "react";

export function ItemPage({ id }: { id: string }): ReactNode {
  return <h1>{id}</h1>;
}
