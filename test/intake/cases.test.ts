import { afterAll, beforeAll, expect, it } from "vitest";
import { startTestHub } from "../support/hub.ts";
import { cases } from "./cases.json";

let hub;
beforeAll(async () => {
  hub = await startTestHub({ keep: true });
});
afterAll(() => hub.close());

it.each(cases)("takes $name", async ({ content_type, json, raw, raw_base64, expect: right }) => {
  const body = raw_base64 ? Buffer.from(raw_base64, "base64") : (raw ?? JSON.stringify(json));
  const reply = await hub.request("POST", "/ingest", {
    body,
    headers: content_type ? { "content-type": content_type } : {},
  });

  expect(reply.status).toBe(right.status);
  if (right.error) return void expect(JSON.stringify(reply.body)).toContain(right.error);
  const stored = await hub.item(reply.body.id);
  expect(stored).toMatchObject(right.item ?? {});
  if (right.warning) expect(reply.body.warnings.join(" ")).toContain(right.warning);
  else expect(reply.body.warnings).toEqual([]);
  if (right.keeps) expect(JSON.stringify(stored)).toContain(right.keeps);
  for (const secret of right.hides ?? []) expect(JSON.stringify([stored, reply.body])).not.toContain(secret);
  expect(await hub.call("get_feedback", { id: stored.id })).toMatchObject({ isError: false, data: { id: stored.id } });
});
