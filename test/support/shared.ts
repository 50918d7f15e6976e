import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** Other people's sample files live beside the checkout, never in it. Tests that need them skip when they are absent. */
export const sharedFixture = (path) => fileURLToPath(new URL(`../../../shared/fixtures/${path}`, import.meta.url));

export const hasSharedFixtures = existsSync(sharedFixture(""));
