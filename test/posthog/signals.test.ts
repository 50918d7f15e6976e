import { describe, expect, it } from "vitest";
import { posthog as connector } from "../../connectors/posthog/index.ts";
import { templatePath } from "../../connectors/posthog/signals/masks.ts";
import { observe } from "../../connectors/posthog/signals/observe.ts";
import { driveConnector, START } from "../support/posthog/driver.ts";

const DIRECT = { minUsers: 3, lowRating: 2 };
const STORED = { ...DIRECT, projectUrl: "https://posthog.example.com/project/1" };
const seen = (name, properties, rules = DIRECT) =>
  observe({ uuid: "e1", name, at: START, distinctId: "u1", properties }, rules);

describe("exceptions", () => {
  const stack = (...names) => [
    { type: "E", stacktrace: { type: "raw", frames: names.map((name) => ({ function: name })) } },
  ];
  const functions = (properties, rules) =>
    seen("$exception", properties, rules).report.error.frames.map((frame) => frame.function);

  it.each([
    ["posthog-android", ["ZygoteInit.main", "onClick", "pay"]],
    ["posthog-android", ["pay", "onClick", "ZygoteInit.main"]],
    ["posthog-go", ["pay", "main.main", "runtime.goexit"]],
    ["posthog-go", ["handle", "pay"]],
    ["posthog-node", ["loader", "other", "main", "pay"]],
  ])("puts the failing frame first for %s sending %j", ($lib, names) => {
    expect(functions({ $lib, $exception_list: stack(...names) })[0]).toBe("pay");
  });

  it("trusts the order of a stack that PostHog stored", () => {
    expect(functions({ $lib: "posthog-go", $exception_list: stack("init", "main") }, STORED)).toEqual(["main", "init"]);
  });

  it.each([
    ["6.7.0", [{ type: "Root" }, { type: "Caught" }]],
    ["7.53.0", [{ type: "Caught" }, { type: "Root" }]],
    [
      "7.1.0",
      [
        { type: "Root", mechanism: { exception_id: 1 } },
        { type: "Caught", mechanism: { exception_id: 0 } },
      ],
    ],
  ])("finds the caught error from posthog-python %s", ($lib_version, $exception_list) => {
    const { error } = seen("$exception", { $lib: "posthog-python", $lib_version, $exception_list }).report;
    expect(error).toMatchObject({ type: "Caught", causes: [{ type: "Root" }] });
  });

  it("reads a list that was encoded twice, and booleans as text", () => {
    const list = [{ type: "E", mechanism: { handled: "false" }, stacktrace: { frames: [{ in_app: "true" }] } }];
    const { report } = seen("$exception", { $exception_list: JSON.stringify(JSON.stringify(list)) });
    expect(report).toMatchObject({ severity: "p1", error: { handled: false, frames: [{ in_app: true }] } });
  });

  it("names a phone by its model, never by its owner", () => {
    const device = (properties) => seen("$exception", properties).report.device;
    expect(
      device({ $lib: "posthog-react-native", $device_name: "Pixel 9", $os_name: "Android", $os_version: 16 }),
    ).toEqual({ model: "Pixel 9", os: "Android 16" });
    expect(device({ $lib: "posthog-ios", $device_name: "Kim's phone", $app_build: "88" })).toEqual({ build: "88" });
  });

  it("links to the moment in a replay, unless there can be none", () => {
    const replay = (properties, rules) =>
      seen("$exception", { $session_id: "s/1", ...properties }, rules).report.replay_url;
    expect(replay({}, STORED)).toBe(`${STORED.projectUrl}/replay/s%2F1?timestamp=${START}`);
    expect([replay({ $recording_status: "disabled" }, STORED), replay({}, DIRECT)]).toEqual([undefined, undefined]);
  });
});

describe("clicks", () => {
  const click = ($elements_chain, $pathname = "/cart", name = "$rageclick") =>
    seen(name, { $elements_chain, $pathname });
  const key = (...args) => click(...args).ref.key;
  const PAY = 'button:attr_id="pay"text="Pay $12"';

  it.each([
    ["another record's page", [PAY, "/orders/1"], [PAY, "/orders/2/"]],
    ["a dead click", [PAY], [PAY, "/cart", "$dead_click"]],
    ["another language", [PAY], ['button:attr_id="pay"text="Zahlen"']],
    ["the button's icon", [PAY], [`svg:nth-child="1";${PAY}`]],
    ["a generated id", ['a:attr_id=":r1:"text="3 items"'], ['a:attr_id=":r7:"text="14 items"']],
    ["another row", ['img:nth-of-type="1";li:nth-of-type="1"'], ['img:nth-of-type="1";li:nth-of-type="5"']],
  ])("groups a click with %s", (_, a, b) => {
    expect(key(...a)).toBe(key(...b));
  });

  it.each([
    ["pages", [PAY, "/cart"], [PAY, "/checkout"]],
    ["ids", ['a:attr_id="step1"'], ['a:attr_id="step2"']],
    ["labels", ['a:attr__data-testid="link"text="Save"'], ['a:attr__data-testid="link"text="Delete"']],
    ["icons", ['button:attr__aria-label="Close"'], ['button:attr__aria-label="Menu"']],
  ])("keeps different %s apart", (_, a, b) => {
    expect(key(...a)).not.toBe(key(...b));
  });

  it.each([
    [
      'a:nth-of-type="2";li:nth-of-type="3";ul:attr_id="menu";body:nth-of-type="1"',
      "ul#menu > li:nth-of-type(3) > a:nth-of-type(2)",
    ],
    ['div:attr_id="1st.item"', 'div[id="1st.item"]'],
    ['a:attr__data-attr="say \\"hi\\""', 'a[data-attr="say \\"hi\\""]'],
    ['p:attr_id="radix-12"nth-of-type="1";body:nth-of-type="1"', "body > p:nth-of-type(1)"],
  ])("selects %s with %s", (chain, selector) => {
    expect(click(chain).report.dom_selector).toBe(selector);
  });

  it("reads the $elements array when there is no chain", () => {
    const $elements = [{ tag_name: "button", attr__id: "pay", $el_text: "Pay" }];
    expect(seen("$rageclick", { $elements, $pathname: "/cart" }).ref.key).toBe(key(PAY));
  });

  it.each([
    ["/", "/"],
    ["/api/v2/oauth2/callback", "/api/v2/oauth2/callback"],
    ["/u/kim@example.com/orders/7", "/u/:id/orders/:id"],
    ["/docs/0b9c1f2e-aaaa-4bcd-8def-abcdefabcdef", "/docs/:id"],
    ["/customers/cus_Nf3kQz8LmPq2xy", "/customers/:id"],
  ])("templates %s as %s", (path, template) => {
    expect(templatePath(path)).toBe(template);
  });
});

describe("surveys", () => {
  const body = (properties) => seen("survey sent", properties)?.report.body;

  it.each([[9], ["3"], [null], [" "], [["Price", "Speed"]]])("makes no item of the answer %j", ($survey_response) => {
    expect(body({ $survey_response })).toBeUndefined();
  });

  it.each([[0], ["2"], ["Too slow"]])("makes an item of the answer %j", ($survey_response) => {
    expect(body({ $survey_response })).toBe(`Q: Question 1\nA: ${$survey_response}`);
  });

  it("shows an answer once when it is under both spellings", () => {
    const both = { $survey_response: "Slow", $survey_response_abc: "Slow", $survey_response_1: ["A", "B"] };
    expect(body(both)).toBe("Q: Question 1\nA: Slow\n\nQ: Question 2\nA: A, B");
    expect(body({ ...both, $survey_response: "Stale", $survey_questions: [{ id: "abc", question: "Why?" }] })).toBe(
      "Q: Why?\nA: Slow",
    );
  });

  it("keeps a submission's last step, and what was typed before a survey was dismissed", async () => {
    const { posthog, read } = await driveConnector();
    posthog.survey({ submission: "s", answers: { Score: 1, Why: "Slow" } });
    posthog.survey({ submission: "s", answers: { Score: 1 }, completed: false, at: START - 1000 });
    posthog.event("survey dismissed", {
      properties: { $survey_partially_completed: true, $survey_response: "Gave up" },
    });
    posthog.event("survey dismissed");
    const reports = (await read("surveys")).map(({ report }) => [
      report.title,
      report.reporter,
      report.extra.context.completed,
    ]);
    expect(reports.sort()).toEqual([
      ["Cart survey: Slow", "human", true],
      ["Survey: Gave up", "human", false],
    ]);
  });
});

describe("generations", () => {
  const failed = ($ai_error, $ai_model = "m") => seen("$ai_generation", { $ai_is_error: "true", $ai_error, $ai_model });

  it("groups on the model and the message without its ids and numbers", () => {
    const { key } = failed("Request req_8a1 failed at 10:02:11 after 1.5s").ref;
    expect(failed("Request req_77b failed at 11:40:00 after 30s").ref.key).toBe(key);
    expect(failed("Request req_8a1 failed at 10:02:11 after 1.5s", "other").ref.key).not.toBe(key);
    expect(failed("Request req_8a1 was refused").ref.key).not.toBe(key);
  });

  it.each([[{ message: "Busy" }], ['{"error":{"message":"Busy"}}'], ["Busy"]])("finds the message in %j", (error) => {
    expect(failed(error).report.title).toBe("m generation failed: Busy");
  });

  it("reads only failures, and drops their prompts before the hub sees the record", async () => {
    const { posthog, context } = await driveConnector();
    posthog.generation({ error: null });
    posthog.generation({ trace: "t-1" });
    const { records } = await connector.read(context, { stream: "llm", purpose: "poll", from: START, to: START + 1 });
    expect(JSON.stringify(records)).not.toContain("private prompt");
    expect(records.map((record) => connector.normalize(record, context).report.extra.context)).toMatchObject([
      { model: "acme-large", trace_id: "t-1" },
    ]);
  });
});
