/** What the stand-in Sentry knows: projects, issues, their events and sessions. */
export const ORG = "acme";
export const PROJECTS = ["shop", "shop-ios", "api"].map((slug, index) => ({
  id: String(41 + index),
  slug,
  name: slug,
}));

export function createWorld(now) {
  const issues = new Map();
  const byError = new Map();
  const survivors = new Map();
  const environments = new Set(["production"]);
  /** Oldest first. */
  const releases = [];
  const sessions = [];
  let underway = [];
  let issuesMade = 0;
  let eventsMade = 0;

  function learn({ release, environment }) {
    if (release && !releases.includes(release)) releases.push(release);
    if (environment) environments.add(environment);
  }

  function open(fields) {
    const id = fields.id ?? String(1001 + issuesMade++);
    issues.set(id, { status: "unresolved", statusDetails: {}, notes: [], events: [], ...fields, id });
    return id;
  }

  function find(id) {
    return survivors.has(id) ? find(survivors.get(id)) : issues.get(id);
  }

  function setStatus(issue, status, statusDetails = {}) {
    // The first release whose failures reopen the issue.
    const fixedFrom = statusDetails.inNextRelease ? releases.length : releases.indexOf(statusDetails.inRelease);
    Object.assign(issue, { status, statusDetails, fixedFrom, regressed: false });
  }

  function arrive(issue, event) {
    learn(event);
    issue.events.push(event);
    if (issue.status === "resolved" && releases.indexOf(event.release) >= (issue.fixedFrom ?? -1)) {
      Object.assign(issue, { status: "unresolved", statusDetails: {}, regressed: true });
    }
  }

  /** Takes in the events whose time of arrival has come. */
  function settle() {
    const due = underway.filter(({ event }) => event.arrivesAt <= now());
    underway = underway.filter(({ event }) => event.arrivesAt > now());
    for (const { id, event } of due.sort((a, b) => a.event.arrivesAt - b.event.arrivesAt)) {
      if (find(id)) arrive(find(id), event);
    }
  }

  function record({ error = "Error: it broke", feedback, project = "shop", count = 1, priority, ...sighting } = {}) {
    const { at = now(), arrivesAt = at, level = feedback ? "info" : "error" } = sighting;
    const group = `${project} ${error}`;
    const isNew = feedback || !find(byError.get(group));
    const fields = { error, feedback, level, priority, project: PROJECTS.find(({ slug }) => slug === project) };
    const id = isNew ? open(fields) : byError.get(group);
    if (!feedback) byError.set(group, id);

    for (let copy = 0; copy < count; copy++) {
      const eventId = `e${(++eventsMade).toString(16).padStart(31, "0")}`;
      const event = { environment: "production", ...sighting, id: eventId, error, at, arrivesAt, level };
      underway.push({ id, event });
    }
    settle();
    return id;
  }

  function settled(work) {
    return (...args) => {
      settle();
      return work(...args);
    };
  }

  return {
    now,
    releases,
    environments,
    sessions,
    record,
    setStatus,
    issue: settled(find),
    all: settled(() => [...issues.values()].filter((issue) => issue.events.length > 0)),
    traffic({ at = now(), count = 1, release, environment = "production", project = "shop" } = {}) {
      if (at <= now()) learn({ release, environment });
      sessions.push({ at, count, release, environment, project });
    },
    serve(payload, eventPayload) {
      const id = open({
        id: String(payload.id),
        payload,
        status: payload.status ?? "unresolved",
        project: PROJECTS[0],
      });
      const at = now() - 1000;
      arrive(find(id), { id: eventPayload?.eventID, at, payload: eventPayload, expired: !eventPayload });
      return id;
    },
    merge: settled((id, intoId) => {
      find(intoId).events.push(...find(id).events);
      issues.delete(id);
      survivors.set(id, intoId);
    }),
    delete(id) {
      issues.delete(id);
    },
  };
}
