import type { Observation } from "loopback-hub";
import type { PostHogEvent, ReadableEvent } from "../event.ts";
import type { Signal } from "../options.ts";
import type { Rules } from "./circumstances.ts";
import { observeClick } from "./click.ts";
import { observeException } from "./exception.ts";
import { observeGeneration } from "./llm.ts";
import { observeSurvey } from "./survey.ts";

const SIGNALS = new Map<string, Signal>([
  ["$exception", "errors"],
  ["$rageclick", "clicks"],
  ["$dead_click", "clicks"],
  ["survey sent", "surveys"],
  ["survey dismissed", "surveys"],
  ["survey abandoned", "surveys"],
  ["$ai_generation", "llm"],
]);

const OBSERVERS: Record<Signal, (event: ReadableEvent, rules: Rules) => Observation | undefined> = {
  errors: observeException,
  clicks: observeClick,
  surveys: observeSurvey,
  llm: observeGeneration,
};

export function signalOf({ name }: PostHogEvent): Signal | undefined {
  return SIGNALS.get(name);
}

/** What an event shows to be wrong, if anything. */
export function observe(event: PostHogEvent, rules: Rules): Observation | undefined {
  const signal = signalOf(event);
  if (!signal) return undefined;
  const { properties } = event;
  if (!properties) throw new Error(`The properties of event ${event.uuid} are not a JSON object.`);
  if (Number.isNaN(event.at)) throw new Error(`Event ${event.uuid} has no readable timestamp.`);
  return OBSERVERS[signal]({ ...event, properties }, rules);
}
