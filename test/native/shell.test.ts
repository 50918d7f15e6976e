import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { describe, expect, it } from "vitest";
import { startTestHub, temporaryFolder } from "../support/hub.ts";
import { inTurn, startNetwork } from "./network.ts";

const SCRIPT = fileURLToPath(new URL("../../examples/shell/report-failure.sh", import.meta.url));

function runStep(url, step, commands, variables = {}) {
  const env = { PATH: process.env.PATH, LOOPBACK_URL: url, LOOPBACK_PROJECT: "shop", ...variables };
  return new Promise((resolve) => {
    execFile(SCRIPT, [step, "sh", "-c", commands], { env, cwd: temporaryFolder() }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

describe.skipIf(process.platform === "win32")("the CI script", () => {
  it("passes a successful step through and reports nothing", async () => {
    const hub = await startTestHub();

    expect(await runStep(hub.url, "Build", "echo built")).toEqual({ code: 0, stdout: "built\n", stderr: "" });
    expect(await hub.items()).toEqual([]);
  });

  it("reports a failure with its last lines, commit and job, and exits as the step did", async () => {
    const hub = await startTestHub({ token: "only-for-the-team" });
    const { code, stdout, stderr } = await runStep(hub.url, "Unit tests", "seq 70; echo broken >&2; exit 7", {
      GITHUB_SHA: "4be1c07",
      GITHUB_SERVER_URL: "https://git.example",
      GITHUB_REPOSITORY: "acme/shop",
      GITHUB_RUN_ID: "12",
    });

    const printed = [...Array.from({ length: 70 }, (_, n) => `${n + 1}`), "broken"];
    expect([code, stdout]).toEqual([7, `${printed.join("\n")}\n`]);
    const items = await hub.items();
    expect(items).toMatchObject([
      {
        ...{ title: "CI failed: Unit tests", source: "ci", reporter: "system", release: "4be1c07" },
        body: expect.stringContaining("exited with status 7"),
        url: "https://git.example/acme/shop/actions/runs/12",
        console: printed.slice(-50),
      },
    ]);
    const { body } = await hub.request("GET", /\/receipts\/\S+/.exec(stderr)[0], { headers: {} });
    expect(body).toMatchObject({ id: items[0].id, status: "open" });
  });

  it("carries any text, without colour codes, and survives bytes that are not text", async () => {
    const hub = await startTestHub();
    const step = '@支付 "ü" & 100% = $HOME';
    await runStep(hub.url, step, String.raw`printf '\033[31m✗ a+b\\n\033[0m\r\n@file\nbad \377\000 end'; false`);

    expect(await hub.items()).toMatchObject([
      { title: `CI failed: ${step}`, console: ["✗ a+b\\n", "@file", "bad \uFFFD end"] },
    ]);
  });

  it("counts failures of one step on one item", async () => {
    const hub = await startTestHub();
    for (const step of ["Shard 1", "Shard 2", "Shard 1"]) await runStep(hub.url, step, "false");

    const items = (await hub.items()).map(({ title, occurrences }) => `${title} ×${occurrences}`);
    expect(items.sort()).toEqual(["CI failed: Shard 1 ×2", "CI failed: Shard 2 ×1"]);
  });

  it("retries, and counts a failure once when an answer is lost", async () => {
    const hub = await startTestHub();
    const network = await startNetwork(hub);
    network.fault = inTurn("lose-answer", 503);
    const { stderr } = await runStep(network.url, "Build", "false");

    expect(stderr).toContain("Reported as");
    expect(network.seen).toHaveLength(3);
    expect(await hub.items()).toMatchObject([{ occurrences: 1 }]);
  });

  it.each([
    { why: "the hub stays down", fault: "down", tries: 2 },
    { why: "it is refused", fault: 403, tries: 1 },
    { why: "no project is set", variables: { LOOPBACK_PROJECT: "" }, tries: 0 },
  ])("says so and keeps the step's status when $why", async ({ fault, variables, tries }) => {
    const network = await startNetwork(await startTestHub());
    network.fault = () => fault;
    const { code, stderr } = await runStep(network.url, "Build", "exit 3", { LOOPBACK_TRIES: "2", ...variables });

    expect([code, network.seen.length]).toEqual([3, tries]);
    expect(stderr).toContain("Not reported");
  });
});
