import type { ErrorBody } from "../../hub/http/server.ts";
import { createStore } from "../lib/store.ts";

export const isReachable = createStore(true);

/** What a proxy answers when the hub behind it is gone. */
const GATEWAY_FAILURES = [502, 504];

export class HubFailure extends Error {
  /** 0 when no answer came. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export type Params = Record<string, string | number | undefined>;

export function withParams(path: string, params: Params): string {
  const given = Object.entries(params).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

export async function request<Reply>(path: string, init: RequestInit = {}): Promise<Reply> {
  // The routes that forms can post to answer with a redirect to this page, which is not worth fetching.
  const response = await fetch(path, { redirect: "manual", cache: "no-store", ...init }).catch((error: unknown) => {
    if (init.signal?.aborted) throw error;
  });
  if (!response || GATEWAY_FAILURES.includes(response.status)) {
    isReachable.set(false);
    throw new HubFailure(0, "The hub is not answering.");
  }
  isReachable.set(true);
  if (response.type === "opaqueredirect") {
    if (init.method) return undefined as Reply;
    throw new HubFailure(302, "Something in front of the hub redirected the request. Reload the page.");
  }
  if (response.status === 401) location.assign(withParams("/sign-in", { next: location.pathname + location.search }));
  if (!response.ok) throw new HubFailure(response.status, await causeOf(response));
  return response.json();
}

export function send<Reply>(method: string, path: string, body: object = {}): Promise<Reply> {
  return request(path, { method, headers: { "content-type": "application/json" }, body: JSON.stringify(body) });
}

async function causeOf(response: Response): Promise<string> {
  const { error, issues = [] }: Partial<ErrorBody> = await response.json().catch(() => ({}));
  const faults = issues.map(({ path, message }) => (path ? `${path}: ${message}` : message));
  return [error ?? `The hub answered ${response.status}.`, ...faults].join(". ");
}
