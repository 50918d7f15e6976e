#!/usr/bin/env node
import { Command, InvalidArgumentError, Option } from "commander";
import { explain, HubError } from "../hub/errors.ts";
import { parseDuration } from "../hub/time.ts";
import { VERSION } from "../hub/version.ts";
import { tell } from "./output.ts";

function duration(text: string): number {
  const ms = parseDuration(text);
  if (!ms) throw new InvalidArgumentError("Give a duration with its unit, such as 30d or 12h.");
  return ms;
}

function port(text: string): number {
  if (text.trim() === "") return DEFAULT_PORT;
  if (!/^\s*\d+\s*$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Give a number from 0 to 65535.");
  return Number(text);
}

const DEFAULT_PORT = 7077;
const DEFAULT_HOST = "127.0.0.1";
const host = (text: string): string => text.trim().replace(/^\[|\]$/g, "") || DEFAULT_HOST;

// Each command is imported only when it runs, so that an agent's stdio process starts without the HTTP stack.
const program = new Command("loopback-hub")
  .description("One queue for pins, debug-menu reports and production errors.\nWith no command, it speaks MCP on stdio.")
  .version(VERSION, "-v, --version")
  .configureHelp({ showGlobalOptions: true })
  .addOption(new Option("--db <file>", "the database (default: ~/.loopback/loopback.db)").env("LOOPBACK_DB"))
  .addOption(new Option("--config <file>", "the config file (default: ~/.loopback/config.json)").env("LOOPBACK_CONFIG"))
  .addOption(new Option("--port <number>", "the hub's port").env("LOOPBACK_HTTP_PORT").argParser(port).default(DEFAULT_PORT))
  .addOption(new Option("--host <address>", "the hub's address; any but loopback needs a token").env("LOOPBACK_HOST").argParser(host).default(DEFAULT_HOST))
  .option("--json", "print data as JSON")
  .option("--http", "the same as `serve`")
  .allowExcessArguments()
  .action(async ({ http }) => {
    if (program.args[0]) program.error(`error: unknown command '${program.args[0]}'. See loopback-hub --help.`);
    if (http) await (await import("./commands/serve.ts")).serve(program.opts());
    else await (await import("./commands/stdio.ts")).stdio(program.opts());
  });

function command(usage: string, description: string, parent: Command = program): Command {
  return parent.command(usage).description(description).allowExcessArguments(false);
}

command("serve", "run the hub: HTTP, the dashboard and scheduled polls").action(async (_options, self) =>
  (await import("./commands/serve.ts")).serve(self.optsWithGlobals()),
);

command("poll [source]", "poll once and exit, with status 1 if a source failed")
  .option("--since <duration>", "backfill this far, such as 30d", duration)
  .option("--dry-run", "show what would be read, and store nothing")
  .action(async (source, _options, self) => (await import("./commands/poll.ts")).poll(self.optsWithGlobals(), source));

command("sources", "show each source's health").action(async (_options, self) =>
  (await import("./commands/sources.ts")).sources(self.optsWithGlobals()),
);

command("keys <project>", "print the settings that point a Sentry or PostHog SDK at the hub").action(
  async (project, _options, self) => (await import("./commands/keys.ts")).keys(self.optsWithGlobals(), project),
);

command("deployed <project>", "record that the project's fixes have shipped")
  .requiredOption("--release <version>", "the release, named as the app reports it")
  .option("--commit <sha>", "the commit that it was built from")
  .action(async (project, _options, self) => (await import("./commands/deployed.ts")).deployed(self.optsWithGlobals(), project));

command("list [project]", "list items, most urgent first")
  .option("--project <slug>", "only this project")
  .option("--status <statuses>", "such as open,triaged")
  .option("--type <type>", "ui, backend, usage or ux")
  .option("--severity <severity>", "p0 to p3")
  .option("--source <source>", "such as widget or sentry")
  .option("--route <path>", "only this route")
  .option("--assignee <agent>", "only this agent's")
  .option("--release <version>", "seen in this release")
  .option("--environment <name>", "seen in this environment")
  .option("--query <words>", "search their text")
  .option("--sort <order>", "priority, last_seen or occurrences")
  .option("--limit <count>", "at most 1000 (default: 50)")
  .option("--offset <count>", "skip this many")
  .action(async (project, _options, self) => (await import("./commands/list.ts")).list(self.optsWithGlobals(), project));

command("show <id>", "show one item in full").action(async (id, _options, self) =>
  (await import("./commands/show.ts")).show(self.optsWithGlobals(), id),
);

command("prune", "remove verified and wontfix items that nothing has touched for a while")
  .requiredOption("--older-than <duration>", "such as 90d", duration)
  .option("--project <slug>", "only this project")
  .option("--dry-run", "only count them")
  .action(async (_options, self) => (await import("./commands/prune.ts")).prune(self.optsWithGlobals()));

// A reader such as `head` may leave early.
process.stdout.on("error", () => process.exit());
try {
  await program.parseAsync();
} catch (error) {
  tell(error instanceof HubError ? explain(error) : String((error as Error).stack ?? error));
  process.exitCode = 1;
}
// A connector may have left a timer running, so the process ends once its output is written.
process.stderr.write("", () => process.stdout.write("", () => process.exit()));
