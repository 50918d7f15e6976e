import { type Command, InvalidArgumentError } from "commander";
import { parseDuration } from "../../hub/time.ts";

export function command(parent: Command, usage: string, description: string): Command {
  return parent.command(usage).description(description).allowExcessArguments(false);
}

export function duration(text: string): number {
  const ms = parseDuration(text);
  if (!ms) throw new InvalidArgumentError("Give a duration with its unit, such as 30d or 12h.");
  return ms;
}
