/** The JSON in which the stand-in Sentry shows its issues and events. */
import { ORG } from "./world.ts";

const iso = (at) => new Date(at).toISOString();
const PRIORITIES = { fatal: "high", error: "high", warning: "medium" };

function split(error) {
  const [, type = "Error", value = error] = /^([\w.]+): (.*)$/s.exec(error) ?? [];
  return { type, value };
}

export function reach(events) {
  const times = events.map(({ at }) => at);
  return {
    count: String(events.length),
    userCount: new Set(events.flatMap(({ user }) => user ?? [])).size,
    firstSeen: events.length > 0 ? iso(times.reduce((a, b) => Math.min(a, b))) : null,
    lastSeen: events.length > 0 ? iso(times.reduce((a, b) => Math.max(a, b))) : null,
  };
}

/** `figures` are the counts and dates, which depend on who is asking. */
export function issueView(issue, figures, flavour) {
  const { id, error, feedback, level, project, status, statusDetails } = issue;
  if (issue.payload) return { ...issue.payload, status };
  const current = {
    substatus: { unresolved: issue.regressed ? "regressed" : "ongoing", ignored: "archived_forever" }[status] ?? null,
    priority: issue.priority ?? PRIORITIES[level] ?? "low",
    issueCategory: feedback ? "feedback" : "error",
    isUnhandled: issue.events.some(({ handled }) => handled === false),
  };
  return {
    id,
    shortId: `${project.slug.toUpperCase()}-${id}`,
    title: feedback ? "User Feedback" : error,
    culprit: null,
    permalink: flavour === "glitchtip" ? "Not implemented" : `https://${ORG}.sentry.example/issues/${id}/`,
    platform: "javascript",
    level,
    status,
    statusDetails,
    type: feedback ? "feedback" : "error",
    project,
    metadata: feedback ? { message: feedback, name: "Robin", contact_email: null } : split(error),
    ...(flavour === "sentry" && current),
    ...figures,
  };
}

export function eventRow({ id, at, level, release, environment, user }) {
  const tags = Object.entries({ level, release, environment }).filter(([, value]) => value);
  return {
    id,
    eventID: id,
    dateCreated: iso(at),
    tags: tags.map(([key, value]) => ({ key, value })),
    user: user ? { id: user } : null,
  };
}

/** Each error gets a function of its own, so that different errors have different stacks. */
function framesFor(error) {
  const name = error.replace(/\W+/g, "_");
  const context = [
    [41, `function ${name}(order) {`],
    [42, "  return order.card.token;"],
  ];
  return [
    { filename: "node_modules/router/index.js", function: "dispatch", lineNo: 7, inApp: false, context: [] },
    { filename: "src/checkout.ts", function: name, lineNo: 42, colNo: 21, inApp: true, context },
  ];
}

/** `frames` are in the API's spelling, the oldest call first. `event` is laid over the result. */
export function eventView(issue, sighting) {
  if (sighting.payload) return sighting.payload;
  const { error, release, arrivesAt, handled = true, frames = framesFor(error), event } = sighting;
  const exception = { ...split(error), mechanism: { type: "generic", handled }, stacktrace: { frames } };
  return {
    ...eventRow(sighting),
    groupID: issue.id,
    dateReceived: iso(arrivesAt),
    platform: "javascript",
    type: issue.feedback ? "feedback" : "error",
    message: "",
    release: release ? { version: release } : null,
    contexts: issue.feedback ? { feedback: { message: issue.feedback } } : {},
    entries: issue.feedback ? [] : [{ type: "exception", data: { values: [exception] } }],
    ...event,
  };
}
