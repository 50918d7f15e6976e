import type { Command } from "commander";
import { command, duration } from "./command.ts";

export function declareSources(program: Command): void {
  command(program, "poll [source]", "poll once and exit, with status 1 if a source failed")
    .option("--since <duration>", "backfill this far, such as 30d", duration)
    .option("--dry-run", "show what would be read, and store nothing")
    .action(async (source, _options, self) =>
      (await import("../commands/poll.ts")).poll(self.optsWithGlobals(), source),
    );

  command(program, "sources", "show each source's health").action(async (_options, self) =>
    (await import("../commands/sources.ts")).sources(self.optsWithGlobals()),
  );

  command(program, "keys <project>", "print the settings that point a Sentry or PostHog SDK at the hub").action(
    async (project, _options, self) => (await import("../commands/keys.ts")).keys(self.optsWithGlobals(), project),
  );
}
