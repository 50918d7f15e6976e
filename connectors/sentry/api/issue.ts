import { type UpstreamState, z } from "loopback-hub";
import { flag, integer, maybe, shape, text, time } from "../lenient.ts";

const Reach = { count: integer, userCount: integer, firstSeen: time, lastSeen: time };

export const Issue = z
  .object({
    // It becomes part of a path, so it is the one field that must be what it claims.
    id: z.union([z.string().regex(/^\w+$/), z.int().transform(String)], "A Sentry issue needs an id."),
    shortId: text,
    title: text,
    culprit: text,
    permalink: text,
    platform: text,
    level: text,
    priority: text,
    status: text,
    statusDetails: shape({ inRelease: text, autoResolved: flag }),
    type: text,
    issueCategory: text,
    issueType: text,
    isUnhandled: flag,
    project: shape({ slug: text, platform: text }),
    metadata: shape({
      type: text,
      value: text,
      filename: text,
      function: text,
      message: text,
      name: text,
      contact_email: text,
    }),
    ...Reach,
    lifetime: maybe(z.object(Reach)),
  })
  // In a list, the top-level figures cover only the window that was asked for.
  .transform(({ lifetime, ...issue }) => ({
    ...issue,
    count: lifetime?.count ?? issue.count,
    userCount: lifetime?.userCount ?? issue.userCount,
    firstSeen: lifetime?.firstSeen ?? issue.firstSeen,
    lastSeen: lifetime?.lastSeen ?? issue.lastSeen,
    hasLifetime: lifetime?.count !== undefined,
  }));
export type Issue = z.infer<typeof Issue>;

export function isFeedback(issue: Issue): boolean {
  return issue.issueCategory === "feedback" || issue.type === "feedback";
}

/** `hasItem` says whether the issue is already in the queue. */
export function stateOf(issue: Issue, hasItem: boolean): UpstreamState {
  switch (issue.status) {
    case "resolved":
      // Ageing out keeps an issue from entering the queue, but is nobody's word that it was fixed.
      return issue.statusDetails.autoResolved && hasItem ? "open" : "resolved";
    case "ignored":
    case "archived":
    case "muted":
      return "archived";
    case "pending_deletion":
      return "deleted";
    // Its events are on their way to another issue, so its silence means nothing.
    case "pending_merge":
    case "reprocessing":
      return "suppressed";
    default:
      return "open";
  }
}
