const $ = (selector) => document.querySelector(selector);
const money = (cents) => `$${(cents / 100).toFixed(2)}`;
const post = (path, body) =>
  fetch(path, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });

fetch("/api/session");
const products = await (await fetch("/api/products")).json();
const basket = new Set([products[0], products[2]]);

function fromTemplate(id, product, verb, onClick) {
  const row = $(id).content.firstElementChild.cloneNode(true);
  row.dataset.sku = product.sku;
  row.querySelector("use").setAttribute("href", `/art.svg#${product.sku}`);
  row.querySelector(".name").textContent = product.name;
  row.querySelector(".note")?.append(product.note);
  row.querySelector(".price").textContent = money(product.cents);
  const button = row.querySelector("button");
  button.setAttribute("aria-label", `${verb} ${product.name}`);
  button.addEventListener("click", () => {
    onClick();
    drawBasket();
  });
  return row;
}

function drawBasket() {
  const items = [...basket];
  $("#basket").replaceChildren(
    ...items.map((item) => fromTemplate("#basket-row", item, "Remove", () => basket.delete(item))),
  );
  $("#total").textContent = money(items.reduce((sum, item) => sum + item.cents, 500));
  $("#checkout").disabled = items.length === 0;
}

async function checkOut() {
  const response = await post("/api/checkout", { skus: [...basket].map((item) => item.sku), shipping: "Standard" });
  const result = await response.json();
  if (!response.ok) console.error("Checkout failed", result);
  $("#outcome").className = response.ok ? "" : "failed";
  $("#outcome").textContent = response.ok
    ? `Thank you. Your order is ${result.order}.`
    : "Something went wrong. Please try again.";
}

async function ask() {
  const { answer, run } = await (await post("/api/assistant", { question: $("#ask").question.value })).json();
  $("#answer").textContent = answer;
  // A pin on the answer carries this along, so the agent knows which run and which documents produced it.
  $("#answer").dataset.loopbackContext = JSON.stringify(run);
}

$("#products").append(...products.map((item) => fromTemplate("#product", item, "Add", () => basket.add(item))));
$("#checkout").addEventListener("click", checkOut);
$("#ask").addEventListener("submit", (event) => {
  event.preventDefault();
  ask();
});
drawBasket();
ask();
