import type { Observation } from "loopback-hub";
import type { PostHogEvent, ReadableEvent } from "../event.ts";
import { digest, type Fields, fieldsOf, flagOf, listOf, textOf, withoutBlanks } from "../values.ts";
import { circumstancesOf, type Rules } from "./circumstances.ts";

interface Answer {
  question: string;
  value: unknown;
}

const RESPONSE = "$survey_response";

export function observeSurvey(event: ReadableEvent, rules: Rules): Observation | undefined {
  const { properties } = event;
  const answers = answersOf(properties).filter(({ value }) => shown(value));
  const texts = answers.flatMap(({ value }) => (ratingOf(value) === undefined && textOf(value)) || []);
  const low = answers.find(({ value }) => (ratingOf(value) ?? Infinity) <= rules.lowRating);
  // Single choices are text too, and the longest answer is the likeliest to be in the user's own words.
  const [words] = texts.toSorted((a, b) => b.length - a.length);
  const headline = words?.trim().replace(/\s+/g, " ") ?? (low && `rated ${shown(low.value)} for "${low.question}"`);
  if (!headline) return undefined;

  const id = textOf(properties.$survey_id);
  const name = textOf(properties.$survey_name);
  const completed = event.name === "survey sent" && flagOf(properties.$survey_completed) !== false;
  return {
    ref: {
      key: submissionKey(event),
      // Each step of a survey sends an event, yet they are all one answer.
      total: 1,
      url: rules.projectUrl && id && `${rules.projectUrl}/surveys/${encodeURIComponent(id)}`,
    },
    user: event.distinctId,
    report: {
      ...circumstancesOf(event, rules),
      title: `${name ?? "Survey"}: ${headline}`,
      body: answers.map(({ question, value }) => `Q: ${question}\nA: ${shown(value)}`).join("\n\n"),
      type: "ux",
      severity: low ? "p2" : "p3",
      reporter: "human",
      extra: { context: withoutBlanks({ survey: name, survey_id: id, completed }) },
    },
  };
}

/** The steps of a submission repeat the answers so far, so its last one says everything. Other events all stay. */
export function withoutEarlierSteps(events: PostHogEvent[]): PostHogEvent[] {
  const isStep = (event: PostHogEvent): boolean =>
    textOf(event.properties?.$survey_submission_id) !== undefined && event.name === "survey sent";
  const latest = new Map<string, PostHogEvent>();
  for (const step of events.filter(isStep).sort((a, b) => a.at - b.at)) latest.set(submissionKey(step), step);
  return events.filter((event) => !isStep(event) || latest.get(submissionKey(event)) === event);
}

function submissionKey({ uuid, at, distinctId, properties }: PostHogEvent): string {
  return `survey:${digest(textOf(properties?.$survey_submission_id) ?? uuid ?? [at, distinctId, properties])}`;
}

/** An answer can be on one event under its question's id and under its position. Each is read once. */
function answersOf(properties: Fields): Answer[] {
  const questions = listOf(properties.$survey_questions).map(fieldsOf);
  if (questions.length > 0) {
    return questions.map(({ id, question, response }, index) => ({
      question: textOf(question) ?? `Question ${index + 1}`,
      value:
        properties[`${RESPONSE}_${textOf(id)}`] ??
        properties[index === 0 ? RESPONSE : `${RESPONSE}_${index}`] ??
        response,
    }));
  }
  const keys = Object.keys(properties).filter((key) => key === RESPONSE || key.startsWith(`${RESPONSE}_`));
  const positionOf = (key: string): number => Number(key.slice(RESPONSE.length + 1));
  const byId = keys.filter((key) => Number.isNaN(positionOf(key)));
  const repeats = (key: string): boolean => byId.some((other) => shown(properties[other]) === shown(properties[key]));
  const byPosition = keys.filter((key) => !Number.isNaN(positionOf(key))).sort((a, b) => positionOf(a) - positionOf(b));
  return [...byId, ...byPosition.slice(0, 100).filter((key) => !repeats(key))].map((key, index) => ({
    question: `Question ${index + 1}`,
    value: properties[key],
  }));
}

function ratingOf(value: unknown): number | undefined {
  const text = textOf(value)?.trim() ?? "";
  return /^\d{1,2}(\.\d+)?$/.test(text) ? Number(text) : undefined;
}

function shown(value: unknown): string {
  return [value]
    .flat()
    .flatMap((part) => textOf(part) ?? [])
    .join(", ");
}
