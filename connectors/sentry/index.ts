import { type Context, defineConnector } from "loopback-hub";
import { orgApi, retryDelay } from "./api/client.ts";
import { listIssues } from "./api/list-issues.ts";
import { lookup } from "./lookup.ts";
import { type IssueRecord, normalize } from "./normalize.ts";
import { Options } from "./options.ts";
import { read, streams } from "./read.ts";
import { traffic } from "./traffic.ts";
import { receive } from "./webhook.ts";
import { writeBack } from "./write-back.ts";

export { sentrySdk } from "./sdk/endpoint.ts";
export { sentrySetup } from "./setup.ts";

export const sentry = defineConnector<Options, IssueRecord>({
  name: "sentry",
  options: Options,
  streams,
  read,
  normalize,
  lookup,
  traffic,
  writeBack,
  check,
  receive,
  retryDelay,
});

/** A real search tries the token, its scopes, the organisation, the projects and the environments at once. */
async function check(context: Context<Options>): Promise<void> {
  const to = context.now();
  await listIssues(orgApi(context), context.options, { stream: "issues", purpose: "poll", from: to - 60_000, to });
}
