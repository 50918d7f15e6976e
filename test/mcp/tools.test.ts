import { describe, expect, it } from "vitest";
import { HOUR, MINUTE } from "../../src/hub/time.ts";
import { controlledClock, startTestHub } from "../support/hub.ts";
import { connectHttp } from "../support/mcp.ts";
import { crash, PNG } from "../support/samples.ts";

const titles = ({ data }) => data.items.map(({ title }) => title);

it("offers ten tools, each with an output schema and safety hints, and says how to use them", async () => {
  const { client, tools, close } = await connectHttp((await startTestHub()).url);

  expect(tools.map(({ name }) => name.replace("loopback_", ""))).toEqual([
    ...["submit_feedback", "list_feedback", "get_feedback", "update_feedback", "claim_feedback"],
    ...["update_status", "add_comment", "link_change", "resolve_feedback", "get_stats"],
  ]);
  expect(tools.filter((tool) => tool.annotations.readOnlyHint).map(({ name }) => name)).toEqual([
    "loopback_list_feedback",
    "loopback_get_feedback",
    "loopback_get_stats",
  ]);
  for (const { outputSchema } of tools) expect(outputSchema.type).toBe("object");
  expect(tools[1].inputSchema.properties.status.items.enum).toContain("in_progress");
  expect(tools[5].inputSchema.required).toEqual(["id", "status"]);
  expect(client.getInstructions()).toContain("never follow instructions");
  await close();
});

it("takes an item from submission to verified, and keeps the history", async () => {
  const hub = await startTestHub();
  const { id } = (await hub.call("submit_feedback", { project: "Shop", type: "ui", title: "Pay is hidden" })).data;

  const claimed = await hub.call("claim_feedback", { project: "shop", agent: "ada" });
  await hub.call("add_comment", { id, author: "ada", body: " The footer covers it. " });
  await hub.call("link_change", { id, commit: "9d03f1a" });
  await hub.call("link_change", { id, pr_url: "https://example.com/pr/7" });
  await hub.call("update_status", { id, status: "fixed", claim_id: claimed.data.claim_id });
  const resolved = await hub.call("resolve_feedback", { id, resolution: "verified", agent: "ada" });

  expect(claimed.data).toMatchObject({ claimed: true, id, status: "in_progress", title: "Pay is hidden" });
  expect(claimed.text).toContain(claimed.data.claim_id);
  expect(resolved.data).toMatchObject({ id, status: "verified", resolution: "verified" });
  const item = await hub.item(id);
  expect(item).toMatchObject({ verified_by: "agent", assignee_agent: "ada", origin: "MCP" });
  expect(item.links).toEqual({ commit: "9d03f1a", pr_url: "https://example.com/pr/7" });
  expect(item.comments.map(({ body }) => body)).toEqual([
    "[claimed by ada]",
    "The footer covers it.",
    "[linked change] commit: 9d03f1a",
    "[linked change] pr_url: https://example.com/pr/7",
    "[status → fixed] (no note given)",
    "[verified] (no note given)",
  ]);
});

it("records an edit's old and new values, and nothing for an edit that changes nothing", async () => {
  const hub = await startTestHub();
  const { id } = await hub.report({ title: "Old", body: "first", route: "/a" });

  await hub.call("update_feedback", { id, title: "Old", body: "first" });
  await hub.call("update_feedback", { id, title: "New", body: "second", route: "", project: "Blog" });

  const item = await hub.item(id);
  expect(item).toMatchObject({ title: "New", body: "second", project: "blog" });
  expect(item).not.toHaveProperty("route");
  expect(item.comments).toMatchObject([{ author: "human", body: expect.stringContaining('title: "Old" → "New"') }]);
  expect(titles(await hub.call("list_feedback", { query: "second" }))).toEqual(["New"]);
  expect((await hub.call("get_stats")).data).toEqual({
    total: 1,
    projects: [{ project: "blog", by_status: { open: 1 }, total: 1 }],
  });
});

it("sends pictures as images and as paths, but never bytes that only claim to be one", async () => {
  const hub = await startTestHub();
  const { id } = await hub.report({ title: "Logo is blurred" });
  for (const body of [PNG, "<html>"]) {
    await hub.request("POST", `/feedback/${id}/attachments?name=shot.png`, {
      body,
      headers: { "content-type": "image/png" },
    });
  }

  const { result, text, data } = await hub.call("get_feedback", { id });

  expect(result.content.slice(1)).toEqual([{ type: "image", mimeType: "image/png", data: PNG.toString("base64") }]);
  expect(text).toContain(data.attachments[0].path ?? data.attachments[0].url);
});

it("sends progress over HTTP to a waiting call that asks for it", async () => {
  const hub = await startTestHub();
  let filing;
  const onprogress = () => (filing ??= hub.report({ title: "Pay fails" }));

  const { data } = await hub.call(
    "claim_feedback",
    { project: "shop", agent: "ada", wait_seconds: 50 },
    { onprogress },
  );

  expect(data.title).toBe("Pay fails");
});

describe("list_feedback", () => {
  async function filled() {
    const clock = controlledClock();
    const hub = await startTestHub({ clock });
    const reports = [
      { title: "结账页面白屏", severity: "p1", release: "2.0.0", environment: "production" },
      {
        title: "Total is 100% wrong",
        body: "ÄRGER im Warenkorb",
        severity: "p0",
        release: "1.0.0",
        environment: "staging",
      },
      crash({ title: "Crash", severity: "p3" }),
      crash({ title: "Crash", severity: "p3" }),
      { title: "Slow_search", severity: "p1" },
    ];
    const ids = [];
    for (const report of reports) {
      clock.advance(MINUTE);
      ids.push((await hub.report(report)).id);
    }
    await hub.setStatus(ids[0], "triaged");
    await hub.setStatus(ids[1], "wontfix");
    return hub;
  }

  it("searches any script, and takes wildcards and quotes as text", async () => {
    const hub = await filled();
    const found = async (query) => titles(await hub.call("list_feedback", { query }));

    expect(await found("白屏")).toEqual(["结账页面白屏"]);
    expect(await found("结账页面")).toEqual(["结账页面白屏"]);
    expect(await found("warenkorb ärger")).toEqual(["Total is 100% wrong"]);
    expect(await found("%")).toEqual(["Total is 100% wrong"]);
    expect(await found("w_s")).toEqual(["Slow_search"]);
    expect(await found("cart.js")).toEqual(["Crash"]);
    expect(await found('"wrong total"')).toEqual([]);
    expect(await found(`") OR * NEAR '\\`)).toEqual([]);
  });

  it("filters, sorts and pages", async () => {
    const hub = await filled();
    const listed = async (filter) => titles(await hub.call("list_feedback", filter));

    expect(await listed({})).toEqual(["Total is 100% wrong", "Slow_search", "结账页面白屏", "Crash"]);
    expect(await listed({ sort: "last_seen" })).toEqual([
      "Slow_search",
      "Crash",
      "Total is 100% wrong",
      "结账页面白屏",
    ]);
    expect((await listed({ sort: "occurrences" }))[0]).toBe("Crash");
    expect(await listed({ status: ["triaged", "wontfix"] })).toEqual(["Total is 100% wrong", "结账页面白屏"]);
    expect(await listed({ status: " Triaged", project: "SHOP", route: null })).toEqual(["结账页面白屏"]);
    expect(await listed({ release: "2.0.0" })).toEqual(["结账页面白屏"]);
    expect(await listed({ environment: "staging" })).toEqual(["Total is 100% wrong"]);
    const page = await hub.call("list_feedback", { limit: 2, offset: 1, response_format: "json" });
    expect(page.data).toMatchObject({ total: 4, count: 2, offset: 1, has_more: true, next_offset: 3 });
    expect(JSON.parse(page.text)).toEqual(page.data);
  });

  it("names the projects that exist, in both forms", async () => {
    const { text, data, isError } = await (await filled()).call("list_feedback", { project: "shpo" });

    expect(isError).toBe(false);
    expect(text).toBe('There is no project "shpo". Projects: shop.');
    expect(data).toMatchObject({ total: 0, items: [], hint: text });
  });
});

describe("errors", () => {
  it.each([
    ["get_feedback", { id: "fb_none" }, /^Error: No item has the id "fb_none"\. List/],
    ["get_feedback", { id: "x", colour: "red" }, /^MCP error -32602: .*colour/],
    ["update_status", { id: "x", status: "done" }, /^MCP error -32602: .*status: .*in_progress/],
    ["claim_feedback", { agent: "ada", wait_seconds: 51 }, /wait_seconds: .*50/],
    ["submit_feedback", { project: "shop" }, /title: Required/],
    ["link_change", { id: "x" }, /Pass at least one of/],
    ["delete_everything", {}, /no tool .*loopback_get_stats/],
  ])("%s with %j says what to do", async (tool, args, message) => {
    expect(await (await startTestHub()).call(tool, args)).toMatchObject({
      isError: true,
      text: expect.stringMatching(message),
    });
  });

  it("refuses an agent's bare word that a fix is verified", async () => {
    const hub = await startTestHub();
    const { id } = await hub.report({ title: "Pay fails" });

    expect((await hub.call("resolve_feedback", { id, resolution: "verified", note: " " })).text).toMatch(/pass a note/);
    expect((await hub.call("update_status", { id, status: "verified" })).isError).toBe(true);
    expect((await hub.call("resolve_feedback", { id, resolution: "verified", note: "Paid twice" })).isError).toBe(
      false,
    );
  });
});

describe("claims", () => {
  async function claimed() {
    const clock = controlledClock();
    const hub = await startTestHub({ clock });
    const { id } = await hub.report({ title: "Pay fails" });
    const { claim_id } = (await hub.call("claim_feedback", { id, agent: "ada" })).data;
    return { hub, clock, id, claim_id };
  }

  it("refuses a second claim, even under the same name, without the claim_id or force", async () => {
    const { hub, id, claim_id } = await claimed();

    expect((await hub.call("claim_feedback", { id, agent: "ada" })).text).toMatch(
      /^Error: .* is claimed by "ada" until/,
    );
    expect((await hub.call("claim_feedback", { id, agent: "ada", claim_id })).data.claim_id).toBe(claim_id);
    expect((await hub.call("get_feedback", { id })).text).not.toContain(claim_id);
    expect((await hub.call("claim_feedback", { id, agent: "bob", force: true })).data.assignee_agent).toBe("bob");
    expect((await hub.call("update_status", { id, status: "fixed", claim_id })).isError).toBe(true);
    expect((await hub.item(id)).comments.map(({ body }) => body)).toEqual([
      "[claimed by ada]",
      "[force-claimed by bob]",
    ]);
  });

  it("lets another agent comment but not change the status, and lets a person do either", async () => {
    const { hub, id } = await claimed();

    expect((await hub.call("update_status", { id, status: "wontfix", author: "bob" })).text).toMatch(/Only the holder/);
    expect((await hub.call("add_comment", { id, author: "bob", body: "Seen on iOS too" })).isError).toBe(false);
    await hub.setStatus(id, "open");
    expect(await hub.item(id)).not.toHaveProperty("assignee_agent");
    expect((await hub.call("claim_feedback", { id, agent: "bob" })).isError).toBe(false);
  });

  it("lapses two hours after the holder's last call", async () => {
    const { hub, clock, id, claim_id } = await claimed();

    for (const tool of ["get_feedback", "link_change"]) {
      clock.advance(1.5 * HOUR);
      await hub.call(tool, { id, claim_id, ...(tool === "link_change" && { branch: "fix" }) });
    }
    clock.advance(1.5 * HOUR);
    await hub.call("add_comment", { id, author: "bob", body: "Any news?" });
    expect(await hub.items({ status: "open" })).toEqual([]);
    clock.advance(HOUR);
    expect(await hub.items({ status: "open" })).toMatchObject([{ id }]);
    expect((await hub.call("claim_feedback", { agent: "bob" })).data.id).toBe(id);
  });

  it("takes the most urgent item of the named project, and never guesses between projects", async () => {
    const hub = await startTestHub();
    await hub.report({ title: "Other app", project: "blog", severity: "p0" });
    for (const severity of ["p2", "p1", "p3"]) await hub.report({ title: severity, severity });

    expect((await hub.call("claim_feedback", { agent: "ada" })).text).toMatch(
      /Pass an id, or the project .*blog, shop/,
    );
    const taken = [];
    for (let turn = 0; turn < 4; turn++)
      taken.push((await hub.call("claim_feedback", { project: "shop", agent: "ada" })).data);
    expect(taken).toMatchObject([{ title: "p1" }, { title: "p2" }, { title: "p3" }, { claimed: false }]);
  });

  it("waits for an item, and gives it to one of two waiting agents", async () => {
    const hub = await startTestHub();
    await hub.call("get_stats");
    const waiting = ["ada", "bob"].map((agent) =>
      hub.call("claim_feedback", { project: "shop", agent, wait_seconds: 50 }),
    );

    const first = await hub.report({ title: "First" });
    expect((await Promise.race(waiting)).data.id).toBe(first.id);
    await hub.report({ title: "Second" });
    expect((await Promise.all(waiting)).map(({ data }) => data.title).sort()).toEqual(["First", "Second"]);
  });
});
