/**
 * Builds a client into the small app in apps/, and drives it. A line to the app is a command and its arguments, and the
 * line back is `ok` and the results. Each word is in base64, with a space between words.
 */
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import type { Toolchain } from "../support/toolchains.ts";

export interface Recipe {
  toolchain: Toolchain | undefined;
  /** From the repository's root. They are copied into one folder, which the commands are given. */
  files: string[];
  compile(folder: string): string[];
  run(folder: string): string[];
}

const COMPILE_TIMEOUT = 900_000;

/** Call inside `describe`. Compiles once for all its tests. */
export function useApp({ toolchain, files, compile, run }: Recipe) {
  let folder: string;
  beforeAll(async () => {
    folder = mkdtempSync(join(toolchain.temporary, "loopback-native-"));
    for (const file of files)
      copyFileSync(fileURLToPath(new URL(`../../${file}`, import.meta.url)), join(folder, basename(file)));
    const [program, ...args] = toolchain.command(...compile(toolchain.inside(folder)));
    await promisify(execFile)(program, args, { env: toolchain.env, cwd: folder }).catch((error) => {
      throw new Error(`${error.message}\n${error.stdout}`);
    });
  }, COMPILE_TIMEOUT);
  afterAll(() => folder && rmSync(folder, { recursive: true, force: true }));

  const newOutbox = () => join(mkdtempSync(join(folder, "device-")), "outbox");
  function launch(hub: string, outbox = newOutbox()) {
    const command = toolchain.command(...run(toolchain.inside(folder)), hub, toolchain.inside(outbox));
    return { outbox, ...drive(command, toolchain.env) };
  }
  return { launch, newOutbox };
}

function drive([program, ...args]: string[], env) {
  const child = spawn(program, args, { env });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const exited = once(child, "close");
  let problems = "";
  child.stderr.setEncoding("utf8").on("data", (text) => (problems += text));
  // A dead app shows as a missing answer, with what it printed.
  child.stdin.on("error", () => {});

  async function kill() {
    child.kill("SIGKILL");
    await exited;
  }
  onTestFinished(kill);

  async function tell(...words: (string | Buffer)[]) {
    child.stdin.write(`${words.map((word) => Buffer.from(word).toString("base64")).join(" ")}\n`);
    const { value, done } = await lines.next();
    if (done) throw new Error(`The app ended with ${await exited}: ${problems}`);
    const [, ...results] = value.split(" ");
    return results.map((word) => Buffer.from(word, "base64").toString());
  }

  return {
    kill,
    problems: () => problems,
    log: (line) => tell("log", line),
    /** `error` is the message of an error for the app to throw and catch. */
    report: (title, { details = "", screen = "", error = "", screenshot = Buffer.alloc(0) } = {}) =>
      tell("report", title, details, screen, error, screenshot),
    capture: (message) => tell("capture", message),
    flush: async () => (await tell("flush"))[0] === "true",
    async history() {
      const words = await tell("history");
      return Array.from({ length: words.length / 3 }, (_, place) => {
        const [title, status, receipt] = words.slice(place * 3);
        return { title, status, receipt };
      });
    },
    async progress(receipt) {
      const [id, status, ...comments] = await tell("progress", receipt);
      return id && { id, status, comments };
    },
    /** Lets `main` return, and gives the exit code. */
    async quit() {
      child.stdin.end();
      return (await exited)[0];
    },
  };
}
