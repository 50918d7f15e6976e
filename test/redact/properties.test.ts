import fc from "fast-check";
import { expect, it } from "vitest";
import { createRedactor } from "../../src/hub/redact/redactor.ts";

const { text, json } = createRedactor({ emails: true });

const PIECES = [
  ...["password", "token", "Cookie", "Authorization", "--token", "key", "Bearer ", "[redacted]", "value", "a1b2c3d4"],
  ...["https://", "a@b.io", ": ", "%3D", "null", "x", ..."=:\"'\\ \n&?@;,{}[]()<>"],
];
const soup = fc.array(fc.constantFrom(...PIECES), { maxLength: 25, size: "max" }).map((pieces) => pieces.join(""));
const secretName = fc.constantFrom("password", "apiKey", "X-Api-Key", "client_secret", "Authorization");
const nest = (value, depth) => (depth === 0 ? JSON.stringify(value) : nest({ body: JSON.stringify(value) }, depth - 1));
const depth = fc.integer({ min: 0, max: 3 });

it("changes nothing the second time", () => {
  fc.assert(
    fc.property(soup, (input) => {
      const once = text(input);
      expect(text(once)).toBe(once);
    }),
    { numRuns: 2000 },
  );
});

it("replaces exactly the secret in JSON escaped any number of times", () => {
  fc.assert(
    fc.property(secretName, soup, depth, (name, noise, levels) => {
      const body = (secret) => nest({ page: 2, [name]: secret, after: "kept" }, levels);
      expect(text(body(`zq81${noise.replaceAll("@", "")}`))).toBe(body("[redacted]"));
    }),
    { numRuns: 500 },
  );
});

it("shows no part of a secret wherever the JSON is cut off", () => {
  fc.assert(
    fc.property(secretName, depth, (name, levels) => {
      const body = nest({ [name]: 'ZZ "Z\\ Z' }, levels);
      for (let cut = 0; cut < body.length; cut++) expect(text(body.slice(0, cut))).not.toContain("Z");
    }),
    { numRuns: 30 },
  );
});

it("returns numbers, flags and nesting unchanged", () => {
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(fc.integer(), fc.boolean(), fc.constant(null), fc.uuid()),
      fc.array(tie("tree"), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom("id", "name", "value", "__proto__", "tokens"), tie("tree")),
    ),
  }));
  fc.assert(
    fc.property(tree, (value) => {
      expect(JSON.stringify(json(value))).toBe(JSON.stringify(value));
    }),
  );
});
