import type { Command } from "commander";

export function declareAsking(_program: Command): void {}
