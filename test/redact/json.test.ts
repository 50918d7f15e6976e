import { expect, it } from "vitest";
import { createRedactor } from "../../src/hub/redact/redactor.ts";

const { json } = createRedactor();
const R = "[redacted]";

it.each(["password", "apiKey", "X-Api-Key", "client_secret", "ACCESS_TOKEN", "Set-Cookie", "user[password]", "dbPass"])(
  "hides the field %s at any depth",
  (name) => {
    expect(json({ extra: [{ [name]: "hunter2", page: 2 }] })).toEqual({ extra: [{ [name]: R, page: 2 }] });
  },
);

it("keeps the shape under a secret name, and whether it was set", () => {
  expect(json({ credentials: { user: "ann", pins: [1234], saved: true, old: null, next: "" } })).toEqual({
    credentials: { user: R, pins: [R], saved: true, old: null, next: "" },
  });
});

it.each([
  [[["Cookie", "a=1"]], [["Cookie", R]]],
  [[{ name: "Cookie", value: "a=1" }], [{ name: "Cookie", value: R }]],
  [
    ["Host", "shop", "Cookie", "a=1"],
    ["Host", "shop", "Cookie", R],
  ],
])("hides a header in %j", (headers, expected) => {
  expect(json({ headers })).toEqual({ headers: expected });
});

it("hides the argument after a secret flag", () => {
  expect(json({ argv: ["cli", "--token", "abc", "up"] })).toEqual({ argv: ["cli", "--token", R, "up"] });
});

it("leaves a report without secrets as it was", () => {
  const report = {
    repro_steps: ["password", "submit"],
    session_id: "s-1",
    extra: { input_tokens: 12, key: "Enter", code: "E42", hasPassword: "yes", nextPageToken: "CAES" },
  };
  expect(json(report)).toEqual(report);
});

it("copies, and treats __proto__ as any other key", () => {
  const source = '{"__proto__":{"token":"abc"},"constructor":1}';
  const original = JSON.parse(source);
  const copy = json(original);
  expect(JSON.stringify(copy)).toBe(source.replace("abc", R));
  expect(Object.getPrototypeOf(copy)).toBe(Object.prototype);
  expect(JSON.stringify(original)).toBe(source);
});

it("hides secrets inside keys without losing an entry", () => {
  expect(json({ "/a?token=one1": 200, "/a?token=two2": 500 })).toEqual({
    [`/a?token=${R}`]: 200,
    [`/a?token=${R} (2)`]: 500,
  });
});

it("never renames a field for a user's pattern", () => {
  expect(createRedactor({ patterns: [/title/] }).json({ title: "a title" })).toEqual({ title: `a ${R}` });
});
