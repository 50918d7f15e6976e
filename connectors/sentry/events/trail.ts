import type { Breadcrumb, NetworkCall } from "loopback-hub";
import { compact, integer, iso, shape, text } from "../lenient.ts";
import type { Crumb, SentryEvent } from "./event.ts";

const HttpData = shape({
  url: text,
  method: text,
  "http.method": text,
  "http.request.method": text,
  status_code: integer,
  "http.response.status_code": integer,
});

function callIn({ type, category = "", level, data }: Crumb): NetworkCall | undefined {
  if (type !== "http" && !/^(http|xhr|fetch)/.test(category)) return undefined;
  const call = HttpData.parse(data);
  if (!call.url) return undefined;
  return {
    url: call.url,
    method: call.method ?? call["http.method"] ?? call["http.request.method"],
    // A request that got no answer has no status, and only its level tells it from one that was not timed.
    status: call.status_code ?? call["http.response.status_code"] ?? (level === "error" ? 0 : undefined),
  };
}

export function failedRequests({ breadcrumbs }: SentryEvent): NetworkCall[] {
  const calls = breadcrumbs.flatMap((crumb) => callIn(crumb) ?? []);
  return calls.filter(({ status }) => status !== undefined && (status === 0 || status >= 400));
}

export function breadcrumbsOf({ breadcrumbs }: SentryEvent): Breadcrumb[] {
  return breadcrumbs.map((crumb) => {
    const { arguments: _, logger: __, ...rest } = crumb.data;
    const summary = crumb.message ? undefined : summaryOf(crumb);
    // A console line's data only repeats its message.
    const data = crumb.category === "console" && crumb.message ? rest : crumb.data;
    return {
      at: iso(crumb.timestamp),
      category: crumb.category ?? crumb.type,
      level: crumb.level,
      message: crumb.message ?? summary,
      data: summary ? compact({ reason: data.reason }) : compact(data),
    };
  });
}

/** Requests and navigations have no message, only data. */
function summaryOf(crumb: Crumb): string | undefined {
  const call = callIn(crumb);
  if (call) return [call.method, call.url, call.status].filter((part) => part !== undefined).join(" ");
  const { from, to } = crumb.data;
  return typeof from === "string" && typeof to === "string" ? `${from} -> ${to}` : undefined;
}
