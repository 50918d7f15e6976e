export const DEFAULT_URL = "https://sentry.io";

export interface Address {
  /** What `/api/0/` is appended to. It keeps a self-hosted server's path prefix and has no last slash. */
  url: string;
  org?: string;
}

/** The subdomains of sentry.io that name a server. Any other names an organisation. */
const REGIONS = new Map([
  ["us", "https://us.sentry.io"],
  ["de", "https://de.sentry.io"],
  ["eu", "https://de.sentry.io"],
  ["www", DEFAULT_URL],
  ["app", DEFAULT_URL],
]);

const LOCAL = /^(localhost|127\.0\.0\.1|\[::1\])([:/]|$)/;
const SENTRY_PATH = /\/(api(\/0)?|organizations|settings|auth)(\/|$)/;
const ORG_IN_PATH = /\/(?:organizations|api\/0\/projects|settings(?!\/account))\/([^/]+)/;
/** GlitchTip's pages start with the organisation. */
const ORG_PAGE = /\/([^/]+)\/issues(\/|$)/;

/** Reads whatever was pasted: a host, an API root, or any page of the organisation. Returns a complaint otherwise. */
export function parseAddress(typed: string): Address | string {
  const bare = typed.trim();
  const address = bare.includes("://") ? bare : `${LOCAL.test(bare) ? "http" : "https"}://${bare}`;
  if (!URL.canParse(address) || !/^https?:/i.test(address)) return `Expected a URL such as ${DEFAULT_URL}.`;

  const { origin, hostname, pathname, username } = new URL(address);
  if (username) return "This looks like a DSN, which only sends events. Give the address at which you open Sentry.";

  const org = ORG_IN_PATH.exec(pathname)?.[1];
  if (isHosted(origin)) {
    const subdomain = hostname.split(".").at(-3) ?? "www";
    const region = REGIONS.get(subdomain);
    return region ? { url: region, org } : { url: DEFAULT_URL, org: subdomain };
  }
  const known = SENTRY_PATH.exec(pathname);
  const page = known ? undefined : ORG_PAGE.exec(pathname);
  const prefix = pathname.slice(0, (known ?? page)?.index).replace(/\/+$/, "");
  return { url: origin + prefix, org: org ?? page?.[1] };
}

export function isHosted(url: string): boolean {
  return /(^|\.)sentry\.io$/.test(new URL(url).hostname);
}

/** Where the organisation's pages are. A region's host serves only the API. */
export function webBase({ url, org }: Required<Address>): string {
  return isHosted(url) ? `https://${org}.sentry.io` : `${url}/organizations/${org}`;
}
