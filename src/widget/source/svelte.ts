import { componentIn, type Reader } from "./lookup.ts";
import { fromFilePath } from "./paths.ts";

interface Position {
  file: string;
  line: number;
}

/** An enclosing block (`if`, `each`, `render`) or use of a component. */
interface Enclosure extends Position {
  type: string;
  parent?: Enclosure | null;
}

export const readSvelte: Reader = async (element, { roots, page }) => {
  const meta: { loc: Position; parent?: Enclosure | null } | undefined = Reflect.get(element, "__svelte_meta");
  if (!meta) return undefined;
  const enclosures = new Set<Enclosure>();
  for (let at = meta.parent; at && !enclosures.has(at); at = at.parent) enclosures.add(at);
  const callSites = [...enclosures].filter((at) => at.type === "component");
  return [meta.loc, ...callSites].map(({ file, line }) => ({
    file: fromFilePath(file, roots, page),
    line,
    component: componentIn(file),
  }));
};
