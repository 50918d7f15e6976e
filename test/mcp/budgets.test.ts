import { describe, expect, it } from "vitest";
import { startTestHub } from "../support/hub.ts";
import { connectHttp } from "../support/mcp.ts";
import { bytesOf, times } from "../support/samples.ts";

/** A report with every field at its limit, written in `letter`. */
function crowded(letter, place = 0) {
  const text = (length) => `${place} ${letter.repeat(length)}`.slice(0, length);
  const frames = (count) =>
    times(count, (line) => ({
      file: text(300),
      line,
      function: text(100),
      in_app: true,
      context: times(5, (n) => [line + n - 2, text(120)]),
    }));
  return {
    ...{
      title: text(200),
      body: text(10_000),
      route: text(500),
      url: text(2000),
      dom_selector: text(500),
      reporter: "human",
    },
    ...{ release: text(250), environment: text(100), platform: text(100), trace_id: text(200), device: text(500) },
    console: times(50, (line) => `line ${line} ${text(1500)}`),
    network: times(50, () => ({ url: text(500), status: 500 })),
    repro_steps: times(30, () => text(500)),
    breadcrumbs: times(100, () => ({ message: text(200) })),
    error: {
      type: text(300),
      message: text(5000),
      frames: frames(40),
      causes: times(6, () => ({ message: text(900), frames: frames(5) })),
    },
    extra: {
      context: { prompt: text(30_000) },
      ...Object.fromEntries(times(300, (key) => [`key${key}`, { value: text(50) }])),
    },
  };
}

it("lists its tools in 12 KB", async () => {
  const { tools, close } = await connectHttp((await startTestHub()).url);
  expect(bytesOf({ tools })).toBeLessThanOrEqual(12_000);
  await close();
});

describe.each(["a", "购", '"'])("with every field full of %s", (letter) => {
  it("lists 20 rows in 6 KB, and 100 in 25,000 characters", async () => {
    const hub = await startTestHub();
    const { title, route } = crowded(letter);
    await hub.request("POST", "/ingest", {
      json: times(100, () => ({ project: "shop", source: "widget", title, route })),
    });
    for (let turn = 0; turn < 3; turn++) await hub.call("claim_feedback", { agent: letter.repeat(100) });

    const [page, long] = [await hub.call("list_feedback"), await hub.call("list_feedback", { limit: 100 })];

    expect([page.data.count, long.data.count]).toEqual([20, 100]);
    for (const form of ["text", "data"]) {
      expect(bytesOf(page[form])).toBeLessThanOrEqual(6000);
      expect(bytesOf(long[form])).toBeLessThanOrEqual(25_000);
    }
  });

  it("answers each write in 600 bytes", async () => {
    const hub = await startTestHub();
    const long = (length) => letter.repeat(length);
    const submitted = await hub.call("submit_feedback", {
      ...crowded(letter),
      project: long(100),
      title: long(900),
      console: [long(3000)],
    });
    const { id } = submitted.data;

    const replies = [
      submitted,
      await hub.call("update_feedback", { id, title: long(200) }),
      await hub.call("add_comment", { id, author: long(100), body: long(10_000) }),
      await hub.call("link_change", { id, repo: long(300), pr_url: long(1000), diff_summary: long(5000) }),
      await hub.call("update_status", { id, status: "fixed", note: long(5000) }),
      await hub.call("resolve_feedback", { id, resolution: "verified" }),
    ];

    for (const { result, data } of replies) {
      expect(data.id).toBe(id);
      expect(bytesOf(result)).toBeLessThanOrEqual(600);
    }
  });

  it("briefs in 12 KB with the newest comment and log line, and gives the rest by section", async () => {
    const hub = await startTestHub();
    const { id } = await hub.report(crowded(letter));
    for (let turn = 0; turn < 30; turn++)
      await hub.call("add_comment", { id, author: "ada", body: `${turn} ${letter.repeat(3000)}` });
    await hub.call("add_comment", { id, author: "pat", body: "Only with a coupon" });

    const brief = await hub.call("claim_feedback", { id, agent: "ada" });

    for (const form of [brief.text, JSON.stringify(brief.data)]) {
      expect(bytesOf(form)).toBeLessThanOrEqual(12_000);
      expect(form).toContain("Only with a coupon");
      expect(form).toContain("line 49");
    }
    expect(brief.data.shortened).toEqual(expect.arrayContaining(["console", "stack", "comments", "extra"]));
    let log = "";
    for (let offset = 0; offset !== undefined; ) {
      const { text, data } = await hub.call("get_feedback", { id, section: "console", offset });
      expect(Math.max(text.length, JSON.stringify(data).length)).toBeLessThanOrEqual(25_000);
      [log, offset] = [log + data.content, data.next_offset];
    }
    expect(log.match(/line \d+/g)).toEqual(times(50, (line) => `line ${line}`));
  });
});

it("briefs in 12 KB whatever shape `extra` has", async () => {
  const hub = await startTestHub();
  const tree = (wrap, width, depth) =>
    depth === 0
      ? "some text value"
      : Object.fromEntries(times(width, (key) => [`field${key}`, wrap(tree(wrap, width, depth - 1))]));
  for (const wrap of [(value) => value, (value) => [value], (value) => [[value], "a"]]) {
    for (const [width, depth] of [
      [8, 3],
      [2, 10],
      [40, 2],
      [1, 15],
    ]) {
      const state = tree(wrap, width, depth);
      const { id } = await hub.report({
        title: "a",
        device: state,
        breadcrumbs: [{ data: state }],
        extra: { state, context: state },
      });
      const { text, data } = await hub.call("get_feedback", { id });

      expect(data.refs).toMatchObject([{ count: 1 }]);
      expect(Math.max(bytesOf(text), bytesOf(data))).toBeLessThanOrEqual(12_000);
    }
  }
});

it("briefs a small item whole", async () => {
  const hub = await startTestHub();
  const report = {
    title: "Pay fails",
    body: "Twice",
    console: ["one", "two"],
    repro_steps: ["Open"],
    extra: { context: { run: 7 } },
  };
  const { id } = await hub.report(report);

  expect((await hub.call("get_feedback", { id })).data).toMatchObject({ ...report, shortened: [] });
});

it("leads with the app's own frames and their source, and keeps library frames and threads for `section`", async () => {
  const hub = await startTestHub();
  const library = times(30, (line) => ({
    file: "node_modules/react/index.js",
    line,
    function: `render${line}`,
    in_app: false,
  }));
  const own = {
    file: "src/cart.js",
    line: 18,
    function: "total",
    in_app: true,
    context: times(11, (n) => [13 + n, `code ${13 + n}`]),
  };
  const causes = [{ type: "DbError", message: "no such column" }];
  const { id } = await hub.report({
    error: { type: "TypeError", frames: [...library, own], causes, threads: [{ name: "idle", frames: library }] },
  });

  const { text } = await hub.call("get_feedback", { id });

  expect(text).toContain(
    "|   at total (src/cart.js:18)\n|       16  code 16\n|       17  code 17\n|     > 18  code 18",
  );
  expect(text).toContain("| Caused by DbError: no such column");
  expect(text).not.toContain("render29");
  expect((await hub.call("get_feedback", { id, section: "stack" })).text).toContain("render29");
  expect((await hub.call("get_feedback", { id, section: "threads" })).text).toContain("Thread idle");
});
