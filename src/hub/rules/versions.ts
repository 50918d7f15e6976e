/** `com.shop@2.10.0+41`, `v2.4.1-rc.1`, `2.4.1 (311)`, `shop-ios 2.4`. A version has at least one dot. */
const VERSION = /^(?:(.+?)[@ _-])?v?(\d+(?:\.\d+){1,3})(?:-([\w.-]+))?(?:\+([\w.-]+)| ?\((\w+)\))?$/i;

interface Version {
  /** The package or app, where the name gives one. */
  family: string | undefined;
  numbers: number[];
  prerelease: string | undefined;
  build: number | undefined;
}

function parse(release: string): Version | undefined {
  const [, family, numbers, prerelease, plusBuild, bracketedBuild] = VERSION.exec(release) ?? [];
  if (!numbers) return undefined;
  const build = Number(plusBuild ?? bracketedBuild);
  return {
    family,
    numbers: numbers.split(".").map(Number),
    prerelease,
    build: Number.isNaN(build) ? undefined : build,
  };
}

function familyOf(release: string): string | undefined {
  return parse(release)?.family ?? /^(.+)@/.exec(release)?.[1];
}

/** False only when the release is plainly of another app than all of the others, as `api@3.0.0` is beside `web@1.2.0`. */
export function isSameApp(release: string, others: string[]): boolean {
  const [family, known] = [familyOf(release), others.flatMap((other) => familyOf(other) ?? [])];
  return !family || known.length === 0 || known.includes(family);
}

/**
 * Negative if `a` is older than `b`, positive if it is newer, and undefined if the names do not say.
 * Vendors spell one release differently, so what only one name gives (the app, the build number) is ignored.
 */
export function compareVersions(a: string, b: string): number | undefined {
  if (a === b) return 0;
  const [first, second] = [parse(a), parse(b)];
  if (!first || !second || !isSameApp(a, [b])) return undefined;

  for (let place = 0; place < 4; place++) {
    const difference = (first.numbers[place] ?? 0) - (second.numbers[place] ?? 0);
    if (difference !== 0) return difference;
  }
  if (first.prerelease !== second.prerelease) return comparePrereleases(first.prerelease, second.prerelease);
  if (first.build !== undefined && second.build !== undefined) return first.build - second.build;
  return [a, b].every(endsInHash) && hashOf(a) !== hashOf(b) ? undefined : 0;
}

/** A version that is never bumped often carries a commit instead, as in `1.0.0+9d03f1a`. Commits have no order. */
function hashOf(release: string): string | undefined {
  return /[+.-]g?([0-9a-f]{7,40})$/i.exec(release)?.[1];
}

function endsInHash(release: string): boolean {
  return /[a-f]/i.test(hashOf(release) ?? "");
}

function comparePrereleases(a: string | undefined, b: string | undefined): number | undefined {
  if ([a, b].some((tag) => endsInHash(`-${tag}`))) return undefined;
  if (a === undefined || b === undefined) return a === undefined ? 1 : -1;
  return a.localeCompare(b, "en", { numeric: true });
}
