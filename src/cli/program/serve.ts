import type { Command } from "commander";
import { command } from "./command.ts";

export function declareServe(program: Command): void {
  command(program, "serve", "run the hub: HTTP, the dashboard and scheduled polls").action(async (_options, self) =>
    (await import("../commands/serve.ts")).serve(self.optsWithGlobals()),
  );
}
