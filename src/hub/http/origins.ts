import { isIP } from "node:net";
import ipaddr from "ipaddr.js";

const LOCAL_NAME = /(^|\.)localhost$|\.(test|local)$/;
const APP_SCHEMES = ["chrome-extension:", "moz-extension:", "safari-web-extension:", "tauri:", "capacitor:"];
const LOCAL_RANGES = ["loopback", "private", "uniqueLocal", "linkLocal"];

function parseUrl(text: string): URL | undefined {
  return URL.canParse(text) ? new URL(text) : undefined;
}

function bare(hostname: string): string {
  return hostname.replace(/^\[|\]$|\.$/g, "");
}

export function isLoopback(hostname: string): boolean {
  const name = bare(hostname);
  return name === "localhost" || (isIP(name) !== 0 && ipaddr.process(name).range() === "loopback");
}

/** Whether a page on this origin may file reports and read pins. An allowed origin may open with `*.` for subdomains. */
export function isTrustedOrigin(origin: string, allowed: string[]): boolean {
  const url = parseUrl(origin);
  if (!url) return false;
  if (APP_SCHEMES.includes(url.protocol) || allowed.some((pattern) => matches(origin, pattern))) return true;
  const name = bare(url.hostname);
  const isLocal = isIP(name) ? LOCAL_RANGES.includes(ipaddr.process(name).range()) : LOCAL_NAME.test(name);
  return /^https?:$/.test(url.protocol) && isLocal;
}

function matches(origin: string, pattern: string): boolean {
  const [scheme = "", parent] = pattern.split("*");
  return parent === undefined ? origin === pattern : origin.startsWith(scheme) && origin.endsWith(parent);
}

/**
 * A stranger can point a name of theirs at this machine, and their page then shares an origin with the hub.
 * They cannot do that with an address or with these names.
 */
export function isOwnHost(host: string | undefined, allowed: string[]): boolean {
  const url = parseUrl(`http://${host ?? ""}`);
  if (!url || url.username || url.pathname !== "/") return false;
  const name = bare(url.hostname);
  return isIP(name) !== 0 || /(^|\.)localhost$/.test(name) || name === "host.docker.internal" || allowed.includes(name);
}

/** Whether a page on this origin is one of the hub's own. */
export function isOwnOrigin(origin: string, host: string, publicUrl: string | undefined): boolean {
  if ([`http://${host}`, `https://${host}`, publicUrl].includes(origin)) return true;
  // The hub's pages are its own under each of its loopback names.
  const port = /^(?:localhost|127\.0\.0\.1|\[::1\])(:\d+)$/.exec(host)?.[1];
  return port !== undefined && ["localhost", "127.0.0.1", "[::1]"].some((name) => origin === `http://${name}${port}`);
}
