// The shop's back end. Its bugs are real ones, left in on purpose for an agent to find from a pin.
import { randomBytes } from "node:crypto";

const PRODUCTS = [
  { sku: "mug", name: "Morning mug", note: "Stoneware, 350 ml", cents: 2400 },
  { sku: "vase", name: "Bud vase", note: "Ash glaze, 18 cm", cents: 3800 },
  { sku: "bowl", name: "Ramen bowl", note: "Hand-thrown, 1.1 l", cents: 3200 },
  { sku: "planter", name: "Desk planter", note: "Terracotta, with saucer", price: 2900 },
];

const SHIPPING = { standard: { cents: 500 }, express: { cents: 1400 } };

const POLICIES = [
  { id: "returns-2019", topic: /return|refund/i, text: "All sales are final, so we cannot take returns." },
  { id: "returns", topic: /return|refund/i, text: "You can return anything within 30 days, for free." },
  { id: "care", topic: /dish|wash|microwave|care/i, text: "Everything glazed is safe in the dishwasher." },
  { id: "shipping", topic: /ship|deliver|arrive/i, text: "Orders arrive in three to five working days." },
];

function checkout({ skus, shipping }) {
  const trace = randomBytes(16).toString("hex");
  const headers = { traceparent: `00-${trace}-${randomBytes(8).toString("hex")}-01` };
  try {
    const goods = skus.reduce((sum, sku) => sum + PRODUCTS.find((product) => product.sku === sku).cents, 0);
    return { body: { order: trace.slice(0, 6), cents: goods + SHIPPING[shipping].cents }, headers };
  } catch (error) {
    return { status: 500, body: { error: error.message, where: "checkout() in api.mjs", shipping }, headers };
  }
}

/** Stands in for a model with retrieval, and reports what it used, as a real one should. */
function assistant({ question }) {
  const policy = POLICIES.find(({ topic }) => topic.test(question));
  const answer = policy?.text ?? "I can help with returns, delivery and care.";
  const run = { run_id: `run_${randomBytes(4).toString("hex")}`, model: "shop-helper", prompt_version: 7 };
  return { body: { answer, run: { ...run, question, retrieved: policy ? [policy.id] : [] } } };
}

export const routes = {
  "GET /api/products": () => ({ body: PRODUCTS }),
  // Not a bug: most sites ask who is signed in, and hear 401 when nobody is.
  "GET /api/session": () => ({ status: 401, body: { error: "Not signed in" } }),
  "POST /api/checkout": checkout,
  "POST /api/assistant": assistant,
};
