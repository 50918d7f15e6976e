import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { stat } from "node:fs/promises";
import { PassThrough, type Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { Conflict, explain } from "./errors.ts";
import { quoted } from "./text.ts";
import { SECOND } from "./time.ts";

/** How long a command has to clean up once it is told to stop. */
const GRACE = 2 * SECOND;
const IS_WINDOWS = process.platform === "win32";

export interface RunningCommand {
  /** JSON lines: `{output}` as it is printed, and last `{exit}`, which is a code or a signal's name. */
  lines: Readable;
  /** Resolves once the command, and all that it started, has been ended. */
  ended: Promise<void>;
}

/** Runs what a person typed in their shell. Nothing that it starts outlives `signal`. */
export async function runCommand(command: string, directory: string, signal: AbortSignal): Promise<RunningCommand> {
  if (!(await stat(directory).catch(() => undefined))?.isDirectory()) {
    throw new Conflict(`${quoted(directory)} is not a directory on the machine that serves this page.`);
  }
  signal.throwIfAborted();
  const child = spawn(command, {
    cwd: directory,
    shell: (!IS_WINDOWS && process.env.SHELL) || true,
    // In a process group of its own, a pipeline or a script's children can be stopped together.
    detached: !IS_WINDOWS,
    stdio: ["ignore", "pipe", "pipe"],
    env: { ...process.env, NO_COLOR: "1" },
    windowsHide: true,
  });
  const lines = new PassThrough();
  const line = (fields: object): string => `${JSON.stringify(fields)}\n`;
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (output: string) => {
      // A command that prints faster than the page reads is slowed down, so memory stays flat.
      if (lines.write(line({ output })) || signal.aborted) return;
      stream.pause();
      lines.once("drain", () => stream.resume());
    });
  }
  child.on("error", (error) => lines.write(line({ output: `${explain(error)}\n` })));
  const closed = new Promise<void>((resolve) => {
    child.once("close", (code, signalName) => {
      lines.end(line({ exit: signalName ?? code }));
      resolve();
    });
  });

  async function stopWhenAsked(): Promise<void> {
    await once(signal, "abort");
    kill(child, "SIGTERM");
    for (const stream of [child.stdout, child.stderr]) stream.resume();
    await Promise.race([closed, sleep(GRACE)]);
    kill(child, "SIGKILL");
  }
  return { lines, ended: stopWhenAsked() };
}

function kill({ pid, exitCode }: ChildProcess, signal: NodeJS.Signals): void {
  if (pid === undefined) return;
  try {
    if (!IS_WINDOWS) process.kill(-pid, signal);
    else if (exitCode === null)
      spawn("taskkill", ["/pid", String(pid), "/t", "/f"], { stdio: "ignore" }).on("error", () => {});
  } catch {
    // The group has already ended.
  }
}
