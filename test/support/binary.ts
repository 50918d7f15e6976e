/**
 * The built `dist/cli.js`, as a user runs it, with a home folder of its own. Every process ends with the test.
 *
 *   const home = newHome({ config });                       // writes ~/.loopback/config.json
 *   const { code, stdout, stderr } = await home.run("poll", "--since", "30d");
 *   const page = await home.json("list");                   // adds --json, and throws unless it exits with 0
 *   const hub = await home.serve();                         // the HTTP helpers of hub.ts, with `child` and `exited`
 *   const agent = await home.agent();                       // a real MCP client on stdio
 *   const { child, exited } = home.start("poll");
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { onTestFinished } from "vitest";
import { httpClient, temporaryFolder } from "./hub.ts";
import { connectAgent } from "./mcp.ts";

export const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

export function newHome({ config, env: variables, launcher = [process.execPath, CLI], cwd } = {}) {
  const home = temporaryFolder();
  const folder = join(home, ".loopback");
  const env = { PATH: process.env.PATH, HOME: home, USERPROFILE: home, ...variables };
  const [command, ...leading] = launcher;

  function write(name, content) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(
      join(folder, name),
      typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content),
    );
  }
  if (config) write("config.json", config);

  function start(...args) {
    const child = spawn(command, [...leading, ...args], { env, cwd: cwd ?? home });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"])
      child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
    const exited = once(child, "close").then(([code, signal]) => ({ code, signal, ...output }));
    onTestFinished(async () => {
      child.kill("SIGKILL");
      await exited;
    });
    return { child, output, exited };
  }

  function run(...args) {
    const { child, exited } = start(...args);
    child.stdin.end();
    return exited;
  }

  async function json(...args) {
    const { code, stdout, stderr } = await run(...args, "--json");
    if (code !== 0) throw new Error(`${args.join(" ")} exited with ${code}: ${stderr}`);
    return JSON.parse(stdout);
  }

  async function serve(...args) {
    const hub = start("serve", "--port", "0", ...args);
    const url = await new Promise((resolve, reject) => {
      hub.child.stderr.on("data", () => {
        const [, listening] = /listening on (\S+)[\s\S]*Polling/.exec(hub.output.stderr) ?? [];
        if (listening) resolve(listening);
      });
      hub.exited.then(({ stderr }) => reject(new Error(`The hub did not start: ${stderr}`)));
    });
    return { ...hub, ...httpClient(url, env.LOOPBACK_TOKEN) };
  }

  async function agent(...args) {
    const connected = await connectAgent(
      new StdioClientTransport({ command, args: [...leading, ...args], env, cwd: cwd ?? home }),
    );
    onTestFinished(() => connected.close());
    return connected;
  }

  return { home, folder, database: join(folder, "loopback.db"), env, write, start, run, json, serve, agent };
}
