import type { Context, KnownRef, RefFacts } from "loopback-hub";
import { type Api, objectOf, orgApi, rowsOf } from "./api/client.ts";
import { Issue, stateOf } from "./api/issue.ts";
import { ALL_PROJECTS } from "./api/projects.ts";
import type { Options } from "./options.ts";

const BATCH = 100;

/** A change of status, a merge or a deletion moves no date, so no window would show it. */
export async function lookup(context: Context<Options>, refs: KnownRef[]): Promise<RefFacts[]> {
  const api = orgApi(context);
  const facts: RefFacts[] = [];
  for (let start = 0; start < refs.length; start += BATCH) {
    const batch = refs.slice(start, start + BATCH);
    // This also fails first if the organisation is wrong, so that its 404s are not read as deletions.
    const listed = await listByIds(api, batch);
    for (const ref of batch) {
      const issue = listed.get(ref.key);
      if (issue) facts.push(factsOf(issue, ref, issue.hasLifetime ? issue.count : undefined));
      else facts.push(...(await askAfter(api, ref)));
    }
  }
  return facts;
}

/** `group` is undocumented and does not follow merges, so whatever it leaves out is asked for by itself. */
async function listByIds(api: Api, refs: KnownRef[]): Promise<Map<string, Issue>> {
  const response = await api("issues", {
    query: { group: refs.map((ref) => ref.key), project: ALL_PROJECTS, query: "", limit: BATCH, groupStatsPeriod: "" },
    allow: [400, 422],
  });
  const issues = response.status >= 400 ? [] : rowsOf(response).flatMap((row) => Issue.safeParse(row).data ?? []);
  return new Map(issues.map((issue) => [issue.id, issue]));
}

async function askAfter(api: Api, ref: KnownRef): Promise<RefFacts[]> {
  const response = await api(`issues/${encodeURIComponent(ref.key)}`, { allow: [403, 404] });
  // One project that is now closed to the token says nothing about its issue, and should not stop the others.
  if (response.status === 403) return [];
  // A merge that is still under way answers 404 too. The next lookup corrects that.
  if (response.status === 404) return [{ key: ref.key, state: "deleted", memo: ref.memo }];

  const issue = Issue.safeParse(objectOf(response)).data;
  if (!issue) return [];
  // Sentry answers for a merged issue with its survivor, and does not say so.
  if (issue.id !== ref.key) return [{ key: ref.key, state: "merged", mergedInto: issue.id, memo: ref.memo }];
  return [factsOf(issue, ref, issue.count)];
}

/** It gives no dates: here they would cover every environment, watched or not. */
function factsOf(issue: Issue, { key, memo }: KnownRef, total: number | undefined): RefFacts {
  return { key, state: stateOf(issue, memo !== undefined), total, memo };
}
