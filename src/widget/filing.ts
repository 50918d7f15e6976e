import type { Evidence } from "./capture/evidence.ts";
import { plainFetch } from "./capture/network.ts";
import type { Config } from "./config.ts";
import { type Fields, toReport } from "./draft.ts";
import type { Extras } from "./extras.ts";
import type { Outbox } from "./hub/outbox.ts";
import type { Subject } from "./ui/form.ts";
import { within } from "./util.ts";

/** How long a finished report waits for its source lines before it goes without them. */
const SOURCE_WAIT_MS = 10_000;

/** Starts the slow captures at once, so that they are done by the time the person has typed. */
export function toSubject(element: Element, evidence: Evidence, config: Config, extras: Extras): Subject {
  const code = extras.source().then((module) => module.findSource(element, config, plainFetch));
  const screenshot = extras.screenshot().then((module) => module.takeScreenshot(element, plainFetch));
  return { element, evidence, code: code.catch(() => undefined), screenshot: screenshot.catch(() => undefined) };
}

/** Resolves once the report is safe in the outbox. */
export async function file(
  outbox: Outbox,
  subject: Subject,
  fields: Fields,
  images: File[],
): Promise<{ id: Promise<string> }> {
  const code = await within(SOURCE_WAIT_MS, subject.code);
  const report = toReport(fields, { ...subject.evidence, code: code?.length ? code : undefined });
  return outbox.add(report, images, subject.screenshot);
}
