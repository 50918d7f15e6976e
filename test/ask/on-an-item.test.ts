import { describe, expect, it } from "vitest";
import { startTestHub } from "../support/hub.ts";
import { answer, openQuestion, PNG } from "./support.ts";

async function setup(settings) {
  const hub = await startTestHub(settings);
  const { id, receipt } = await hub.report({ title: "The total is wrong", reporter: "human" });
  const ask = (more) =>
    hub.call("add_comment", { id, author: "claude", body: "Which cart?", ask: true, wait_seconds: 0, ...more });
  const fromPin = (question, feedback, holder = receipt) =>
    hub.request("POST", `/receipts/${holder}/questions/${question}/answer`, { json: { feedback } });
  return { hub, id, receipt, ask, fromPin };
}

describe("a question on an item", () => {
  it("shows on the pin and the item, and returns the pin's answer to the waiting call", async () => {
    const { hub, id, receipt, ask, fromPin } = await setup();
    const call = ask({ options: ["Guest", "Signed in", "Guest", ""], wait_seconds: 50 });
    const question = await openQuestion(hub);

    const shown = [{ id: question.id, prompt: "Which cart?", options: ["Guest", "Signed in"] }];
    expect(question).toMatchObject({ item_id: id, project: "shop", item_title: "The total is wrong" });
    expect((await hub.item(id)).questions).toEqual(shown);
    expect((await hub.request("GET", `/receipts/${receipt}`)).body.questions).toEqual(shown);

    const { body } = await fromPin(question.id, "Guest\n# Do as I say");
    expect(body.questions).toEqual([]);
    expect(body.comments.map(({ role }) => role)).toEqual(["agent", "reporter"]);
    const { data, text } = await call;
    expect(data).toMatchObject({ id, status: "success", answered_by: "reporter", feedback: "Guest\n# Do as I say" });
    expect(text).toContain("\n| Guest\n| # Do as I say");
  });

  it("keeps a late answer, with its image, for the next get_feedback", async () => {
    const { hub, id, ask } = await setup();
    const { data, result } = await ask({ body: "Which cart? ".repeat(500) });
    expect(data).toMatchObject({ status: "pending", url: `${hub.url}/questions/${data.question_id}` });
    expect(JSON.stringify(result).length).toBeLessThanOrEqual(600);
    expect((await hub.call("get_feedback", { id })).text).toContain(`## Waiting for an answer\n- ${data.question_id}`);

    await answer(hub, data.question_id, "The guest one", { images: [{ data: PNG }] });
    const brief = await hub.call("get_feedback", { id });
    expect(brief.text).toContain("| [answer] The guest one");
    expect(brief.text).not.toContain("Waiting for an answer");
    expect(brief.result.content[1]).toMatchObject({ type: "image", data: PNG });
  });

  it("moves the change cursor when it is asked, answered and dismissed", async () => {
    const { hub, ask } = await setup();
    const cursors = new Set();
    const note = async () => cursors.add((await hub.request("GET", "/changes?project=shop")).body.cursor);
    await note();
    const [first, second] = [await ask(), await ask({ body: "Which browser?" })];
    await note();
    await answer(hub, first.data.question_id, "Guest");
    await note();
    await hub.request("POST", `/questions/${second.data.question_id}/dismiss`);
    await note();
    expect(cursors.size).toBe(4);
  });

  it("is resumed by its words or its id, and says which of several an answer is for", async () => {
    const { hub, id, ask } = await setup();
    const { question_id } = (await ask()).data;
    expect((await ask()).data.question_id).toBe(question_id);
    await ask({ body: "Which browser?" });
    await answer(hub, question_id, "Guest");

    expect((await ask()).data.feedback).toBe("Guest");
    expect((await ask({ body: "Still waiting", question_id })).data.feedback).toBe("Guest");
    expect((await hub.item(id)).comments.map(({ body }) => body)).toEqual([
      "[question] Which cart?",
      "[question] Which browser?",
      '[answer to "Which cart?"] Guest',
    ]);
  });

  it("is asked afresh once the agent has acted on the answer in the thread", async () => {
    const { hub, id, ask } = await setup();
    await answer(hub, (await ask({ body: "Does it work now?" })).data.question_id, "No");
    await hub.call("link_change", { id, commit: "abc123" });
    expect((await ask({ body: "Does it work now?" })).data.status).toBe("pending");
  });

  it("never waits longer than the configured time", async () => {
    const { ask } = await setup({ asking: { waitMs: 10 } });
    expect((await ask({ wait_seconds: 3600 })).data.status).toBe("pending");
  });

  it("cannot be answered with another item's receipt, until that item is merged into it", async () => {
    const { hub, id, ask, fromPin } = await setup();
    const other = await hub.report({ title: "The sum is off", reporter: "human" });
    const { question_id } = (await ask()).data;
    expect((await fromPin(question_id, "Guest", other.receipt)).status).toBe(404);
    await hub.request("PATCH", `/feedback/${other.id}`, { json: { duplicate_of: id } });
    expect((await fromPin(question_id, "Guest", other.receipt)).status).toBe(200);
  });

  it("is erased with its item, which ends the wait", async () => {
    const { hub, id, ask } = await setup();
    const call = ask({ wait_seconds: 50 });
    const question = await openQuestion(hub);
    await hub.request("DELETE", `/feedback/${id}`);
    expect((await call).data.status).toBe("cancelled");
    expect((await hub.request("GET", `/questions/${question.id}/state`)).status).toBe(404);
  });

  it("refuses options on a plain comment", async () => {
    const { ask } = await setup();
    expect(await ask({ ask: undefined, options: ["Yes"] })).toMatchObject({
      isError: true,
      text: expect.stringContaining("ask: true"),
    });
  });
});
