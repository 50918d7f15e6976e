import type { Command } from "commander";

export function declareOnboarding(_program: Command): void {}
