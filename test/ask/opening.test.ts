import { EventEmitter } from "node:events";
import open from "open";
import { expect, it, onTestFinished, vi } from "vitest";
import { startTestHub } from "../support/hub.ts";
import { loop } from "./support.ts";

vi.mock("open", () => ({ default: vi.fn(async () => new EventEmitter()) }));

it("opens each new question about a project once, with the key that the agent is not told", async () => {
  vi.stubEnv("SSH_CONNECTION", "");
  onTestFinished(() => void vi.unstubAllEnvs());
  const quiet = await startTestHub({ asking: { ask: true, open: false, waitMs: 0 } });
  const hub = await startTestHub({ asking: { ask: true, open: true, waitMs: 0, commandKey: "secret" } });
  const { id } = await hub.report({ title: "The total is wrong" });

  await loop(quiet, { prompt: "Not opened?" });
  await hub.call("add_comment", { id, author: "claude", body: "On an item?", ask: true });
  const first = await loop(hub, { prompt: "First?" });
  await expect.poll(() => open.mock.calls.length).toBeGreaterThan(0);
  await loop(hub, { prompt: "First?" });
  const second = await loop(hub, { prompt: "Second?" });
  await expect.poll(() => open.mock.calls.flat()).toEqual([`${first.url}#key=secret`, `${second.url}#key=secret`]);
});
