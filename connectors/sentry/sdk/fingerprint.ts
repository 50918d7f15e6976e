import { createHash } from "node:crypto";
import type { SentryEvent } from "../events/event.ts";
import { toFrame } from "../events/frame.ts";
import { messageOf } from "../events/report.ts";
import { failingFrames, thrownIn } from "../events/stack.ts";

const VARIABLE = /^\{\{\s*([\w.]+)\s*\}\}$/;

/** The grouping that the app asked for, if any. Otherwise the hub's own applies, which also matches other sources. */
export function fingerprintOf(event: SentryEvent): string | undefined {
  const parts = event.fingerprint.flatMap((part) => part ?? []);
  if (parts.some((part) => VARIABLE.exec(part)?.[1] !== "default")) {
    return digest(parts.map((part) => variableIn(VARIABLE.exec(part)?.[1], event) ?? part));
  }
  // A logger's template names a message better than any masking of its values could.
  return event.template && thrownIn(event).length === 0 ? digest([event.logger, event.template]) : undefined;
}

function variableIn(variable: string | undefined, event: SentryEvent): string | undefined {
  if (variable?.startsWith("tags.")) return event.tags[variable.slice("tags.".length)];
  switch (variable) {
    case "default":
      return defaultGroup(event);
    case "transaction":
    case "level":
    case "logger":
      return event[variable];
    case "message":
      return messageOf(event);
    case "type":
    case "error.type":
      return thrownIn(event)[0]?.type;
    case "error.value":
      return thrownIn(event)[0]?.value;
    default:
      return undefined;
  }
}

/** Leaves out files and lines, which change with every build. */
function defaultGroup(event: SentryEvent): string {
  const [thrown] = thrownIn(event);
  const frames = thrown ? failingFrames(event).map(toFrame) : [];
  const inApp = frames.filter((frame) => frame.in_app);
  const calls = (inApp.length > 0 ? inApp : frames).flatMap((frame) => frame.function ?? []);
  const words = thrown?.value ?? event.template ?? messageOf(event) ?? "";
  const masked = words.replace(/[\da-f-]{8,}|\d+/gi, "#");
  return JSON.stringify([thrown?.type, calls.length > 0 ? calls : masked]);
}

/** Hashed, so that neither redaction nor a cut to size can make two fingerprints one. */
function digest(parts: unknown[]): string {
  return `sentry:${createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 24)}`;
}
