import { expect, it } from "vitest";
import { startTestHub } from "../support/hub.ts";
import { crash, PNG } from "../support/samples.ts";

async function filed(report = { title: "Pay fails" }) {
  const hub = await startTestHub({ token: "a-token-for-tests" });
  const { id, receipt } = await hub.report(report);
  const send = (action, options, held = receipt) =>
    hub.request(action ? "POST" : "GET", `/receipts/${held}/${action}`, { headers: {}, ...options });
  return { hub, id, receipt, send };
}

it("follows the work, and lets the reporter reply and attach a file once", async () => {
  const { hub, id, send } = await filed();
  await hub.call("claim_feedback", { id, agent: "ada" });
  await hub.call("link_change", { id, pr_url: "https://example.com/pr/7" });

  await send("attachments?name=shot.png", { body: PNG });
  await send("attachments?name=shot.png&intent=asset&target=a.png", { body: PNG });
  const { body } = await send("comments", { json: { body: "Thanks" } });

  expect(body).toMatchObject({
    id,
    status: "in_progress",
    assignee_agent: "ada",
    links: { pr_url: "https://example.com/pr/7" },
  });
  expect(body.comments.map(({ role, kind }) => `${role} ${kind}`)).toEqual([
    "agent claim",
    "agent link",
    "reporter comment",
  ]);
  expect((await hub.item(id)).attachments).toMatchObject([{ name: "shot.png", intent: "reference" }]);
});

it("confirms a fix, or rejects it and frees the claim", async () => {
  const { hub, id, send } = await filed();
  expect((await send("verdict", { json: { fixed: true } })).status).toBe(409);
  await hub.call("claim_feedback", { id, agent: "ada" });
  await hub.setStatus(id, "fixed");

  const rejected = (await send("verdict", { json: { fixed: false, note: "On Safari" } })).body;
  await hub.setStatus(id, "fixed");
  await send("verdict", { json: { fixed: true } });

  expect(rejected.status).toBe("open");
  expect(rejected.assignee_agent).toBeUndefined();
  expect(rejected.comments.at(-1).body).toBe("[status → open] Still broken. On Safari");
  expect(await hub.item(id)).toMatchObject({ status: "verified", verified_by: "human" });
});

it("cannot verify a crash, which anyone can get a receipt for, nor overrule a wontfix", async () => {
  const { hub, id, send } = await filed(crash());
  await hub.setStatus(id, "fixed");
  expect((await send("verdict", { json: { fixed: true } })).body.status).toBe("fixed");
  await hub.setStatus(id, "wontfix");
  expect((await send("verdict", { json: { fixed: false } })).body.status).toBe("wontfix");
});

it("follows a merge to the item that is being worked on", async () => {
  const { hub, id, send } = await filed();
  const survivor = await hub.report({ title: "Pay button is dead" });
  await hub.call("update_feedback", { id, duplicate_of: survivor.id });
  await hub.setStatus(survivor.id, "fixed");

  expect((await send("")).body).toMatchObject({ id, status: "fixed", duplicate_of: survivor.id });
});

it("opens one item only, and nothing once that is erased", async () => {
  const { hub, id, receipt, send } = await filed();
  const other = await hub.report({ title: "Other" });

  for (const forged of [receipt.replace(id, other.id), other.id, `${other.id}.`])
    expect((await send("", {}, forged)).status).toBe(404);
  await hub.request("DELETE", `/feedback/${id}`);
  expect((await send("")).status).toBe(404);
});
