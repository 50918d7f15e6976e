/** A fortnight in the life of a shop's queue: every kind of item that the dashboard has to show. */
const HOUR = 3_600_000;
const ago = (hours) => new Date(Date.now() - hours * HOUR).toISOString();

const frame = (file, name, line, source) => ({
  ...{ file, function: name, line, column: 18, in_app: !file.includes("node_modules") },
  context: source?.map((text, place) => [line - Math.floor(source.length / 2) + place, text]),
});

export const CRASH = {
  title: "TypeError: Cannot read properties of undefined (reading 'total')",
  ...{ source: "sentry", reporter: "system", type: "ui", severity: "p0", fingerprint: "total" },
  ...{ route: "/checkout", url: "https://shop.example.com/checkout?step=pay", environment: "production" },
  ...{ platform: "javascript", trace_id: "4bf92f3577b34da6a3ce929d0e0e4736" },
  device: { browser: "Safari 18.2", os: "iOS 18.2", viewport: "390×844" },
  error: {
    type: "TypeError",
    message: "Cannot read properties of undefined (reading 'total')",
    handled: false,
    frames: [
      frame("src/checkout/summary.tsx", "OrderSummary", 42, [
        "export function OrderSummary({ cartId }: Props) {",
        "  const { data: quote } = useQuote(cartId);",
        "  const currency = useCurrency();",
        "  const due = formatMoney(quote.total, currency);",
        "",
        "  return (",
        '    <Panel title="Your order">',
      ]),
      frame("node_modules/react-dom/client.js", "renderWithHooks", 5529),
      frame("node_modules/react-dom/client.js", "updateFunctionComponent", 8897),
      frame("node_modules/react-dom/client.js", "beginWork", 10522),
      frame("src/checkout/use-quote.ts", "onSettled", 27, ["  onSettled() {", "    setQuote(reply.quote);", "  },"]),
      frame("src/api/client.ts", "post", 88),
    ],
  },
  breadcrumbs: [
    { at: ago(0.21), category: "navigation", message: "/cart → /checkout" },
    { at: ago(0.205), category: "ui.click", message: 'button#apply-coupon "Apply"' },
    { at: ago(0.2), category: "fetch", level: "error", message: "POST /api/quote", data: { status: 502 } },
  ],
  network: [
    { method: "GET", url: "https://shop.example.com/api/cart", status: 200, ms: 84 },
    { method: "POST", url: "https://shop.example.com/api/quote", status: 502, ms: 3012 },
  ],
  console: ["[warn] Quote is older than 30 s, fetching again", "[error] POST /api/quote 502 (Bad Gateway)"],
};

const rising = (day) => 14 / (1 + day);
const steady = (day) => 3 + 2 * Math.sin(day * 5);
const burst = (day) => (day > 3 && day < 6 ? 9 : 0.6);
const ended = (day) => (day > 4 ? steady(day) : 0);

/** Title, project, source, type, severity, route, and how often it happened so many days ago. */
const SIGNALS = [
  ["PoolTimeout: no connection available within 3000 ms", "api", "sentry", "backend", "p0", "/api/quote", rising],
  ["EXC_BAD_ACCESS in CartStore.merge(_:)", "shop-ios", "sentry", "ui", "p1", undefined, burst],
  ["Rage clicks on “Apply coupon”", "shop", "posthog", "ux", "p1", "/cart", steady],
  ["Payment webhook signature mismatch", "api", "sentry", "backend", "p1", "/hooks/payments", ended],
  ["ChunkLoadError: Loading chunk 412 failed", "shop", "sentry", "ui", "p2", "/account", burst],
  ["Dead clicks on the size guide", "shop", "posthog", "ux", "p2", "/products/:id", steady],
  ["checkout.spec.ts › pays with a saved card is flaky", "shop", "ci", "backend", "p2", undefined, burst],
  ["Search suggestions time out", "api", "posthog", "usage", "p3", "/api/suggest", ended],
  ["ResizeObserver loop completed with undelivered notifications", "shop", "sentry", "ui", "p3", "/", steady],
];

function sightings(report, rate, releaseOn = (day) => (day > 6 ? "2.13.2" : "2.14.0")) {
  return Array.from({ length: 28 }, (_, half) => (27 - half) / 2).flatMap((day) =>
    Array.from({ length: Math.round(rate(day) * (0.7 + ((day * 14 + report.title.length) % 5) / 6)) }, (_, nth) => ({
      ...report,
      release: releaseOn(day),
      occurred_at: ago(day * 24 + (report.title.length % 9) / 4 + nth / 3 + 0.1),
    })),
  );
}

/** Returns the ids of the items that have the most to show. */
export async function fillShop(hub) {
  const send = async (json) => (await hub.request("POST", "/ingest", { json })).body.results[0].id;
  const crash = await send(sightings({ project: "shop", ...CRASH }, (day) => (day > 2 ? burst(day) + 2 : 0)));
  const ids = [];
  for (const [title, project, source, type, severity, route, rate] of SIGNALS) {
    ids.push(await send(sightings({ title, project, source, type, severity, route, reporter: "system" }, rate)));
  }
  const pin = await hub.report({
    ...{ title: "The pay button hides behind the cookie banner", source: "widget", type: "ui", severity: "p1" },
    body: "On a phone I cannot reach Pay until I dismiss the banner, and its close button is off screen.",
    ...{ route: "/checkout", dom_selector: "#pay", trace_id: CRASH.trace_id, occurred_at: ago(3) },
    code: [{ file: "src/checkout/pay-button.tsx", line: 18, component: "PayButton" }],
    repro_steps: ["Open /cart", "Press “Check out”", "Scroll to the end"],
  });
  await hub.report({
    title: "Order history forgets its scroll position",
    project: "shop-ios",
    source: "ios",
    occurred_at: ago(30),
  });

  const claim = async (id, agent) => hub.call("loopback_claim_feedback", { id, agent });
  await claim(crash, "claude-code");
  await hub.call("loopback_link_change", { id: crash, pr_url: "https://git.example.com/acme/shop/pull/482" });
  await hub.setStatus(crash, "fixed", "The summary now waits for the quote.");
  await hub.deployed("2.14.1");
  await send(Array.from({ length: 12 }, () => ({ project: "shop", ...CRASH, release: "2.14.1" })));

  await claim(ids[0], "codex");
  await claim(pin.id, "claude-code");
  await claim(ids[3], "claude-code");
  await hub.setStatus(ids[2], "triaged");
  await hub.setStatus(ids[3], "fixed", "Verify against the raw body.");
  await hub.setStatus(ids[7], "verified", "Checked on staging.");
  await hub.setStatus(ids[8], "wontfix", "Harmless.");
  return { crash, pin: pin.id, fixed: ids[3] };
}
