import { FlattenMap, type TraceMap } from "@jridgewell/trace-mapping";

export interface MappedScript {
  text: string;
  map: TraceMap;
}

/** The script at an address, if it has a source map. */
export type MapLoader = (address: string | undefined) => Promise<MappedScript | undefined>;

/** Make one for each lookup: hot reloading changes what an address serves. */
export function createMapLoader(request: typeof fetch): MapLoader {
  const maps = new Map<string, Promise<MappedScript | undefined>>();

  async function load(address: string): Promise<MappedScript | undefined> {
    if (!address.startsWith("http")) return undefined;
    const text = await (await request(address)).text();
    const reference = [...text.matchAll(/^\/\/# sourceMappingURL=(\S+)/gm)].at(-1)?.[1];
    if (!reference) return undefined;
    // Decoded here, because a page's connect-src may not allow fetching a data: address.
    const inline = /^data:[^,]*base64,(.*)/.exec(reference)?.[1];
    if (inline) {
      const bytes = Uint8Array.from(atob(inline), (character) => character.charCodeAt(0));
      return { text, map: new FlattenMap(new TextDecoder().decode(bytes), address) };
    }
    const mapAddress = new URL(reference, address).href;
    return { text, map: new FlattenMap(await (await request(mapAddress)).text(), mapAddress) };
  }

  return (address = "") => {
    const map = maps.get(address) ?? load(address).catch(() => undefined);
    maps.set(address, map);
    return map;
  };
}
