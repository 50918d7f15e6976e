/**
 * Model-labelled pairs of errors, written alongside the rules they test. Each is `[name, one error, another]`.
 * docs/grouping.md reports the results.
 */

/** A frame is `"function file module"`, with `-` for a part that the source left out. */
function frame(text) {
  const [name, file, module] = text.split(" ").map((part) => (part === "-" ? undefined : part));
  return { function: name, file, module };
}
const error = (type, message, ...frames) => ({
  type,
  message,
  frames: frames.map((entry) => (typeof entry === "string" ? frame(entry) : entry)),
});
const stack = (...lines) => ({ stack: lines.join("\n") });
const causedBy = (outer, ...causes) => ({ ...outer, causes });

const TRIM = "Cannot read properties of undefined (reading 'trim')";
const NULL_REFERENCE = "Object reference not set to an instance of an object.";
const js = (...frames) => error("TypeError", TRIM, ...frames);
const jvm = (...frames) => error("NullPointerException", undefined, ...frames);
const net = (...frames) => error("System.NullReferenceException", NULL_REFERENCE, ...frames);
const python = (...frames) => error("KeyError", "'sku'", ...frames);
const swift = (...frames) => error("CartError", "empty", ...frames);
const swiftText = (...lines) => ({ type: "Shop.CartError", message: "empty", ...stack(...lines) });
/** Two messages thrown from one place. */
const messages = (name, ...texts) => [name, ...texts.map((text) => error("Error", text, "request src/client.ts"))];

export const SAME = [
  ["origin and path prefix", js("apply https://shop.test/src/coupon.ts"), js("apply ../src/coupon.ts")],
  ["webpack:// and app:///", js("apply webpack://shop/./src/coupon.ts"), js("apply app:///src/coupon.ts")],
  ["dev-server query", js("apply http://localhost:5173/src/coupon.ts?t=171"), js("apply src/coupon.ts")],
  ["Vite hash", js("apply /assets/index-BxK3_a9Z.js"), js("apply /assets/index-DqwErTyU.js")],
  ["webpack hash", js("apply /static/js/main.3f2a9c1b.chunk.js"), js("apply /static/js/main.77ab01de.chunk.js")],
  ["Next.js hash", js("Cart /cart/page-0a1b2c3d4e5f6a7b.js"), js("Cart /cart/page-ffee00112233aabb.js")],
  ["receiver in the name", js("HTMLButtonElement.onCoupon /app.js"), js("onCoupon /app.js")],
  ["anonymous function", js("? app/main.mjs main"), js("Object.<anonymous> /srv/app/main.mjs")],
  ["compiled and source file", js("apply dist/coupon.js"), js("apply src/coupon.ts")],
  ["Windows path", js("apply C:\\shop\\src\\coupon.js"), js("apply /srv/shop/src/coupon.js")],
  ["dependency frames", js("apply coupon.ts", "run node_modules/react-dom/a.js"), js("apply coupon.ts")],
  ["vendor's own in_app", js("apply coupon.ts", { ...frame("wrap sdk.js"), in_app: false }), js("apply coupon.ts")],
  ["recursion depth", js("walk tree.ts", "walk tree.ts", "load a.ts"), js("walk tree.ts", "load a.ts")],
  ["line numbers", js({ ...frame("apply coupon.ts"), line: 4 }), js({ ...frame("apply coupon.ts"), line: 90 })],
  [
    "V8 text and frames",
    stack(`TypeError: ${TRIM}`, "  at Cart.apply (/srv/coupon.js:3:9)", "  at async pay (/srv/pay.js:8:1)"),
    js("apply coupon.js", "pay pay.js"),
  ],
  [
    "Firefox text and frames",
    { type: "TypeError", message: TRIM, ...stack("apply/<@https://shop.test/coupon.js:3:9") },
    js("? /coupon.js"),
  ],
  ["type inside the message", { message: `Uncaught TypeError: ${TRIM}` }, js()],
  [
    "JVM text and frames",
    stack("java.lang.NullPointerException", "\tat com.shop.Cart.pay(Cart.kt:4)", "\tat android.os.A.b(A.java:1)"),
    jvm("pay Cart.kt com.shop.Cart"),
  ],
  ["JVM qualified function", jvm("com.shop.Cart.pay Cart.kt"), jvm("pay - com.shop.Cart")],
  ["JVM lambda number", jvm("lambda$pay$0 Cart.java com.shop.Cart"), jvm("lambda$pay$3 Cart.java com.shop.Cart")],
  [
    "Android synthetic frame",
    jvm("pay Cart.kt com.shop.Cart", "onClick - com.shop.Cart$$ExternalSyntheticLambda0"),
    jvm("pay Cart.kt com.shop.Cart", "onClick D8$$SyntheticClass com.shop.Cart$$ExternalSyntheticLambda4"),
  ],
  [
    "SDK without in-app packages",
    jvm({ ...frame("pay Cart.kt com.shop.Cart"), in_app: false }),
    jvm({ ...frame("pay Cart.kt com.shop.Cart"), in_app: true }),
  ],
  [
    "JVM cause with shared frames",
    stack(
      "a.PayException: no",
      "\tat a.B.pay(B.java:4)",
      "Caused by: a.DbException",
      "\tat a.D.q(D.java:1)",
      "\t... 1 more",
    ),
    causedBy(error("PayException", "no", "pay B.java a.B"), error("DbException", "", "q D.java a.D", "pay B.java a.B")),
  ],
  [
    ".NET text and frames",
    stack(`System.NullReferenceException: ${NULL_REFERENCE}`, "   at Shop.Cart.Pay(Int32 id) in C:\\s\\Cart.cs:line 4"),
    net("Pay /app/Cart.cs Shop.Cart"),
  ],
  [".NET state machine", net("MoveNext - Shop.Cart+<PayAsync>d__4"), net("PayAsync Cart.cs Shop.Cart")],
  [".NET full signature", net({ function: "async Task<int> Cart.PayAsync(int id)" }), net("PayAsync - Shop.Cart")],
  [
    "Python text and frames",
    stack("Traceback (most recent call last):", '  File "/code/shop/views.py", line 4, in pay', "KeyError: 'sku'"),
    python("pay shop/views.py shop.views"),
  ],
  ["Python qualified type", error("stripe.error.CardError", "no", "pay a.py"), error("CardError", "no", "pay a.py")],
  [
    "Swift mangled and symbolicated",
    swiftText("0 Shop 0x0000000102f3c1a4 $s4Shop4CartC8checkoutyyF + 52", "1 UIKitCore 0x00000001a2b3c4d5 x + 9"),
    swift("Cart.checkout() Cart.swift Shop"),
  ],
  [
    "Swift load address",
    swiftText("0 Shop 0x0000000102f3c1a4 Cart.total.getter + 52 (Cart.swift:4)"),
    swiftText("0 Shop 0x0000000104aa01a4 Cart.total.getter + 60 (Cart.swift:9)"),
  ],
  messages("record number", "Checkout failed for order 8841", "Checkout failed for order 17"),
  messages("id that could be a status", "Order 404 has no lines", "Order 977 has no lines"),
  messages("UUID", "No cart 0190f1c2-7b3a-7c11-9d2e-5a6b7c8d9e0f", "No cart 7d444840-9dc0-11d1-b245-5ffdce74fad2"),
  messages("prefixed id", "No such customer: cus_NffrFeUfNV2Hib", "No such customer: cus_9s6XKzkNRiz8i3"),
  messages("timestamp", "Expired at 2026-03-01T10:00:00.120Z", "Expired at 2026-04-11T23:59:01+02:00"),
  messages("duration", "Timed out after 500 ms", "Timed out after 30012 ms"),
  messages("replica address", "connect ETIMEDOUT 10.0.0.4:5432", "connect ETIMEDOUT 10.0.3.17:5432"),
  messages("object address", "<Cart at 0x7f3a2c1b9d60> is closed", "<Cart at 0x7f99aa01b2e0> is closed"),
  messages("e-mail address", "ann@example.com has no plan", "bo.li@mail.example.org has no plan"),
  messages("URL ids", "GET /orders/12?q=hat failed with 500", "GET /orders/977?q=shoe failed with 500"),
  messages("chunk hash", "Failed to import /assets/Cart-BxK3_a9Z.js", "Failed to import /assets/Cart-D0aa91Qx.js"),
  messages("a person's name", "No user named 'ann'", "No user named 'bo'"),
  messages("a slug", "No product at /p/red-hat", "No product at /p/blue-shoe"),
  [
    "each browser's wording",
    js("apply coupon.ts"),
    error("TypeError", "undefined is not an object (evaluating 'code.trim')", "apply coupon.ts"),
  ],
  ["minified and source-mapped", js("t /assets/index-BxK3_a9Z.js"), js("apply src/coupon.ts")],
  ["minified name changed", js("t /assets/index-BxK3_a9Z.js"), js("n /assets/index-DqwErTyU.js")],
  ["one bug, two callers", js("apply coupon.ts", "onClick a.ts"), js("apply coupon.ts", "onEnter a.ts")],
  ["one source drops the cause", causedBy(js("apply coupon.ts"), error("Error", "inner")), js("apply coupon.ts")],
];

export const DIFFERENT = [
  messages("property read", TRIM, TRIM.replace("trim", "length")),
  messages("null and undefined", TRIM, TRIM.replace("undefined", "null")),
  messages("status code", "Request failed with status code 401", "Request failed with status code 500"),
  messages("HTTP status", "HTTP 502", "HTTP 504"),
  messages("bare status", "GET /cart 404", "GET /cart 500"),
  messages("status in brackets", "Upload rejected (413)", "Upload rejected (415)"),
  messages("status after a verb", "Upstream returned 429", "Upstream returned 503"),
  messages("status at the end", "Could not save cart 403", "Could not save cart 500"),
  messages("status in JSON", '{"statusCode":400}', '{"statusCode":409}'),
  messages("endpoint", "GET /orders/12 failed", "GET /users/12 failed"),
  messages("API version", "GET /v1/cart failed", "GET /v2/cart failed"),
  messages("operation in the query", "POST /api?action=pay failed", "POST /api?action=refund failed"),
  messages("service port", "connect ECONNREFUSED 127.0.0.1:5432", "connect ECONNREFUSED 127.0.0.1:6379"),
  messages("port of a named host", "Cannot reach backend:5432", "Cannot reach backend:6379"),
  messages("host", "getaddrinfo ENOTFOUND pay.test", "getaddrinfo ENOTFOUND mail.test"),
  messages("errno name", "read ECONNRESET", "read ETIMEDOUT"),
  messages("exit code", "Worker exited with code 1", "Worker exited with code 137"),
  messages("React error number", "Minified React error #418", "Minified React error #425"),
  messages("NSError code", "Domain=NSURLErrorDomain Code=-1009", "Domain=NSURLErrorDomain Code=-1001"),
  messages("Swift enum case", "Not completed. (Shop.CartError error 0.)", "Not completed. (Shop.CartError error 2.)"),
  messages("OSStatus", "Keychain failed: OSStatus -25300", "Keychain failed: OSStatus -34018"),
  messages("HRESULT", "COM call failed: 0x80070005", "COM call failed: 0x80004005"),
  messages("Oracle code", "ORA-00001", "ORA-01017"),
  messages("SQLSTATE", "SQLSTATE[23505]", "SQLSTATE[23503]"),
  messages("code with a letter", "Prisma failed: P2002", "Prisma failed: P2025"),
  messages("code with a long prefix", "Sign-in failed: AADSTS50076", "Sign-in failed: AADSTS70008"),
  messages("long error code", "Failed with error code 2147942405", "Failed with error code 2147500037"),
  messages("column", 'column "address1" does not exist', 'column "address2" does not exist'),
  messages("constraint", 'violates "users_email_key"', 'violates "users_phone_key"'),
  messages("name with digits", "utf8ToBase64 is not a function", "sha256ToBase64 is not a function"),
  messages("module", "Cannot find module './cart.js'", "Cannot find module './checkout.js'"),
  messages("file under /tmp", "ENOENT: open '/tmp/shop/config.json'", "ENOENT: open '/tmp/shop/prices.csv'"),
  ["type", error("TypeError", "bad", "pay a.ts"), error("RangeError", "bad", "pay a.ts")],
  ["function", js("apply coupon.ts"), js("remove coupon.ts")],
  ["file", js("render Cart.tsx"), js("render Profile.tsx")],
  ["index files", js("render src/cart/index.tsx"), js("render src/profile/index.tsx")],
  ["dynamic routes", js("GET app/orders/[id]/route.ts"), js("GET app/users/[id]/route.ts")],
  ["suffix as long as a hash", js("load user-settings.ts"), js("load user-profiles.ts")],
  ["shared helpers", js("must a.ts", "get b.ts", "loadCart c.ts"), js("must a.ts", "get b.ts", "loadUser c.ts")],
  [
    "behind one library frame",
    js("parse node_modules/zod/a.js", "saveCart cart.ts"),
    js("parse node_modules/zod/a.js", "saveUser user.ts"),
  ],
  [
    "two libraries, no app frame",
    error("Error", "Connection closed", "end node_modules/pg/client.js"),
    error("Error", "Connection closed", "close node_modules/ioredis/redis.js"),
  ],
  ["JVM class", jvm("onCreate - com.shop.CartActivity"), jvm("onCreate - com.shop.LoginActivity")],
  ["JVM lambdas' methods", jvm("lambda$pay$0 - com.shop.Cart"), jvm("lambda$clear$0 - com.shop.Cart")],
  ["Kotlin coroutines", jvm("invokeSuspend - com.shop.Cart$pay$1"), jvm("invokeSuspend - com.shop.Cart$load$1")],
  [
    "one wrapper, two causes",
    causedBy(error("RuntimeException", "Unable to start activity"), jvm("bind - com.shop.Cart")),
    causedBy(error("RuntimeException", "Unable to start activity"), jvm("load - com.shop.Cart")),
  ],
  [".NET state machines", net("MoveNext - Shop.Cart+<Pay>d__4"), net("MoveNext - Shop.Cart+<Load>d__5")],
  [".NET constructors", net(".ctor - Shop.Cart"), net(".ctor - Shop.Order")],
  ["Django apps", python("get shop/views.py"), python("get blog/views.py")],
  ["Python key", python("pay cart.py"), error("KeyError", "'price'", "pay cart.py")],
  ["Swift types", swift("CartView.body.getter - Shop"), swift("LoginView.body.getter - Shop")],
  ["Objective-C selectors", swift({ function: "-[Cart pay:]" }), swift({ function: "-[Cart clear:]" })],
  [
    "crashes without symbols",
    stack(
      "Exception Type: EXC_BAD_ACCESS",
      "0 Shop 0x0000000102f3c1a4 Shop + 49840",
      "1 dyld 0x00000001a2b3c4d5 start + 9",
    ),
    stack(
      "Exception Type: EXC_BAD_ACCESS",
      "0 Shop 0x0000000102f41000 Shop + 70112",
      "1 dyld 0x00000001a2b3c4d5 start + 9",
    ),
  ],
  ["cross-origin errors", { message: "Script error." }, { message: "Script error." }],
  ["a type alone", { type: "TypeError" }, { type: "TypeError" }],
  ["one file and function name in two folders", js("render cart/Row.tsx"), js("render orders/Row.tsx")],
  messages("an unlabelled code", "Terminal said 51", "Terminal said 91"),
];

/** Different bugs that a signature without line numbers or whole paths cannot tell apart. */
export const INDISTINGUISHABLE = [
  [
    "two null dereferences in one method",
    net({ ...frame("Pay Cart.cs Shop.Cart"), line: 10 }),
    net({ ...frame("Pay Cart.cs Shop.Cart"), line: 55 }),
  ],
];
