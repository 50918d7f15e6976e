import { describe, expect, it } from "vitest";
import { parseStack } from "../../src/hub/stacks/parse-stack.ts";
import { SAMPLES } from "./samples.ts";

const describeFrame = (frame) =>
  [frame.in_app ? "app" : "lib", frame.module, frame.function, frame.file, frame.line, frame.column]
    .filter((part) => part !== undefined)
    .join(" | ");

/** Each exception's heading and then its frames, the thrown one first. */
function outline(text) {
  const { causes, ...thrown } = parseStack(text);
  return [thrown, ...causes].flatMap(({ type, message, frames }) => [
    `${type ?? "-"} / ${message ?? "-"}`,
    ...frames.map(describeFrame),
  ]);
}

describe.each(Object.entries(SAMPLES))("%s", (_, { text, expected }) => {
  it("is read", () => {
    expect(outline(text)).toEqual(expected);
  });

  it("is read the same with CRLF", () => {
    expect(parseStack(text.replaceAll("\n", "\r\n"))).toEqual(parseStack(text));
  });
});

it("keeps Python's source line as context", () => {
  expect(parseStack(SAMPLES["Python, chained"].text).causes[0].frames[0].context).toEqual([[4, "return prices[sku]"]]);
});

it("reads a stack that this runtime made", () => {
  const explode = () => new RangeError("two\nlines");
  const parsed = parseStack(explode().stack);
  expect(parsed).toMatchObject({ type: "RangeError", message: "two\nlines" });
  expect(parsed.frames[0]).toMatchObject({ function: "explode", in_app: true });
});

it.each([
  "",
  "The button does nothing.\nat least (sometimes)\nat 10:30:15\nat noon(ish)",
  "write to ann@example.com:25",
  "1 open the cart\n2 pay at the till",
])("finds no frames in %j", (text) => {
  expect(parseStack(text)).toEqual({ frames: [], causes: [] });
});
