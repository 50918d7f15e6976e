import { serveStdio } from "../../hub/mcp/server.ts";
import { QUEUE_TOOLS } from "../../hub/mcp/tools/index.ts";
import { type Flags, stopSignal, withHub } from "../context.ts";
import { tell } from "../output.ts";

export function stdio(flags: Flags): Promise<void> {
  if (process.stdin.isTTY) tell("Speaking MCP on stdio, for an agent. To run the hub, use `loopback-hub serve`.");
  const stop = stopSignal();
  process.stdin.once("end", () => stop.abort());
  return withHub(flags, (hub) => serveStdio(hub, QUEUE_TOOLS, stop.signal));
}
