import { SourceError, type VendorClient, type z } from "loopback-hub";
import { type Api, callPostHog, notPostHog, query } from "./api.ts";
import { listIssues } from "./issues.ts";
import { AppUrl, Token, US_CLOUD } from "./options.ts";
import { fieldsOf, MINUTE, numberOf, textOf } from "./values.ts";

interface FoundProject {
  name: string;
  options: Record<string, unknown>;
}

/** What `sources add` needs to offer a user their projects. */
export const posthogSetup = {
  defaultUrl: US_CLOUD,
  tokenVariable: "POSTHOG_PERSONAL_API_KEY" as const,
  tokenHelp:
    "Create a personal API key (phx_…) in PostHog under Settings → Personal API keys, with the scopes query:read, " +
    "error_tracking:read and project:read. Write-back also needs error_tracking:write.",
  discover,
};

async function discover(http: VendorClient, typed: { url: string; token: string }): Promise<FoundProject[]> {
  const url = parsed(AppUrl, typed.url);
  const token = parsed(Token, typed.token);
  const pasted = numberOf(/\/project\/(\d+)/.exec(typed.url)?.[1]);
  const { status, body } = await callPostHog(http, { url, token }, "projects/", {
    query: { limit: 1000 },
    allow: [403, 404],
  });

  // A key that is limited to one project may not list any, and polling does not need it to.
  if (status >= 400 && pasted) return [{ name: `project-${pasted}`, options: { url, projectId: pasted } }];
  if (status === 403) {
    throw new SourceError(
      `This key may not list projects. Add the scope project:read, or give the project's own address as the URL: ${url}/project/<id>.`,
    );
  }
  const { results } = fieldsOf(body);
  if (!Array.isArray(results)) throw notPostHog(url);
  const projects = results.map(fieldsOf);
  const chosen = projects.filter(({ id }) => id === pasted);
  return (chosen.length > 0 ? chosen : projects).map(({ id, name }) => ({
    name: textOf(name) ?? `project-${id}`,
    options: { url, projectId: id },
  }));
}

function parsed(schema: z.ZodType<string>, typed: string): string {
  const result = schema.safeParse(typed);
  if (!result.success)
    throw new SourceError(result.error.issues.map(({ message }) => message).join(" "), { pause: true });
  return result.data;
}

/** Tries each scope that polling needs. The write scope cannot be tried without writing. */
export async function check(api: Api & { now(): number }): Promise<void> {
  await query(api, "check", "SELECT 1");
  if (api.options.signals.includes("errors")) await listIssues(api, api.now() - MINUTE, api.now());
}
