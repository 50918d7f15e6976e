import { describe, expect, it } from "vitest";
import { createRedactor } from "../../src/hub/redact/redactor.ts";

const { text } = createRedactor();
const SECRET = "zq81Xw7p";
const filler = (length) => "aB3dE5gH7j".repeat(10).slice(0, length);

describe("a secret in context", () => {
  // § stands for the secret, and everything around it must survive.
  it.each([
    "https://§@example.com/a",
    "postgres://§@db:5432/shop",
    String.raw`{"url":"https:\/\/§@example.com"}`,
    "/cb?access_token=§&page=2",
    "/cb#id_token=§&state=1",
    "/a?page=2&amp;api_key=§&amp;q=x",
    "/file?X-Amz-Signature=§&X-Amz-Expires=60",
    "/maps?key=§§&zoom=3",
    "/cb?code=§§",
    "/login?next=%2Fcb%3Ftoken%3D§%26page%3D2",
    "user%5Bpassword%5D=§&user%5Bname%5D=ann",
    "password=§&remember=1",
    "Server=db;User Id=sa;Password=§;Encrypt=true",
    "AccountName=shop;AccountKey=§;EndpointSuffix=core.windows.net",
    "Accept: */*\r\nX-Api-Key: §\r\nHost: shop",
    "curl -H 'Cookie: §' https://shop.test",
    'curl -H "Authorization: §" https://shop.test',
    "curl -u ann:§ https://shop.test",
    "sent Bearer § upstream",
    '{"password":"§","page":2}',
    '{\n  "clientSecret" : "§"\n}',
    "{'api_key': '§', 'page': 2}",
    "{ refreshToken: '§', page: 2 }",
    "['password' => '§']",
    '{"user":"ann","password":"§',
    '[["Authorization","§"],["Accept","*/*"]]',
    'xhr.setRequestHeader("X-Auth-Token", "§")',
    '{"name":"Cookie","value":"§"}',
    "level=info token=§ status=401",
    'msg="login" password="§" user=ann',
    "Login(user=ann, password=§)",
    "db:\n  password: §\n  port: 5432",
    "aws_secret_access_key = §",
    "spring.datasource.password=§",
    "HOME=/root\nSECRET_KEY_BASE=§\nPWD=/app",
    "STRIPE_KEY=§ npm start",
    "//registry.npmjs.org/:_authToken=§",
    "deploy --token § --verbose",
    "deploy --api-key=§ --verbose",
    '["deploy","--password","§"]',
    "Incorrect API key: §",
    "<password>§</password>",
    'Content-Disposition: form-data; name="password"\r\n\r\n§\r\n--boundary',
    'const apiKey: string = "§";',
    "password_confirmation=§",
    String.raw`{"log":"start\npassword=§\nend"}`,
  ])("%j", (template) => {
    expect(text(template.replaceAll("§", SECRET))).toBe(template.replace(/§+/g, "[redacted]"));
  });

  it.each([
    ["https://ann:p@ss@example.com/", "https://[redacted]@example.com/"],
    ["mysql://root:a/b#c@db/shop", "mysql://[redacted]@db/shop"],
    ["Authorization: Bearer abc123 gave 401", "Authorization: [redacted] gave 401"],
    ['Authorization: Digest username="ann", response="6629fae4"\nHost: a', "Authorization: [redacted]\nHost: a"],
    ['Cookie: theme="dark"; sid=abc123\nHost: a', "Cookie: [redacted]\nHost: a"],
    ["Set-Cookie: sid=abc; HttpOnly\nVary: *", "Set-Cookie: [redacted]\nVary: *"],
    ["Server=db;Password=two words;Pooling=true", "Server=db;Password=[redacted];Pooling=true"],
    ["A=1\nDB_PASSWORD=two words\nB=2", "A=1\nDB_PASSWORD=[redacted]\nB=2"],
    ['{"password":1234,"a":1}', '{"password":"[redacted]","a":1}'],
    ['{"cookies":{"sid":"a}b"},"a":1}', '{"cookies":"[redacted]","a":1}'],
    ["password=secret", "password=[redacted]"],
    ["password: swordfish", "password: [redacted]"],
    ["password=Summer(2024)x", "password=[redacted]"],
    ["password: john.smith", "password: [redacted]"],
    ["?token=[abc]def&a=1", "?token=[redacted]&a=1"],
  ])("%j", (input, expected) => {
    expect(text(input)).toBe(expected);
  });
});

describe("a secret on its own", () => {
  it.each([
    ["AWS", ["AK", "IA", "A1B2C3D4E5F6G7H8"]],
    ["GitHub", ["gh", "p_", filler(36)]],
    ["GitHub fine-grained", ["github", "_pat_", filler(22), "_", filler(59)]],
    ["GitLab", ["gl", "pat-", filler(20)]],
    ["Stripe", ["sk", "_live_", filler(24)]],
    ["Slack", ["xo", "xb-", "1234567890-", filler(24)]],
    ["OpenAI", ["sk", "-proj-", filler(48)]],
    ["Anthropic", ["sk", "-ant-", "api03-", filler(80)]],
    ["Google", ["AI", "za", filler(35)]],
    ["Sentry", ["sntr", "ys_", filler(40), "==_", filler(20), "+/a"]],
    ["PostHog", ["ph", "x_", filler(43)]],
    ["npm", ["np", "m_", filler(36)]],
    ["SendGrid", ["S", "G.", filler(22), ".", filler(43)]],
    ["JWT", ["ey", "J", filler(17), ".ey", "J", filler(30), ".", filler(43)]],
    ["private key", ["-----BEGIN RSA PRIV", "ATE KEY-----\n", filler(64), "\n-----END RSA PRIV", "ATE KEY-----"]],
  ])("%s", (_, pieces) => {
    expect(text(`saw ${pieces.join("")} today`)).toBe("saw [redacted] today");
  });

  it("hides a private key that has a name and was cut off", () => {
    const key = ["-----BEGIN PRIV", "ATE KEY-----\n", filler(64), "\n", filler(20)].join("");
    expect(text(`private_key: ${key}`)).toBe("private_key: [redacted]");
  });
});

it.each([
  "/orders?page=2&page_token=CAES12&key=name&code=404",
  '{"input_tokens":120,"max_tokens":4096,"token_type":"bearer","password":null,"token":""}',
  "SyntaxError: Unexpected token '<', \"<!DOCTYPE\" is not valid JSON",
  "Unexpected token: punc (})",
  "const token = getToken();",
  "const token = await auth.refresh();",
  "const secret = other;",
  "password = request.form['password']",
  "connect(user=user, password=password)",
  "headers: { token: session.accessToken }",
  "if (token === expected) tokens.map(token => token.id)",
  "function login(password: string, token?: string)",
  'log("token=" + token);',
  "Session.login(user:password:completion:)",
  "password: must be at least 8 characters",
  "Failed to refresh token: Network request failed",
  "POST /oauth/token: 401 Unauthorized",
  "jwt.InvalidToken: Signature has expired",
  "Authorization: Bearer undefined",
  "Bearer authentication is required",
  'fetch(url, { credentials: "include" })',
  "trace_id=4bf92f3577b34da6a3ce929d0e0e4736 session_id=0190f1c2-7b3a-7c11-9d2e-5a6b7c8d9e0f",
  "commit 9fceb02d0ae598e95dc970b74767f19372d61af8 by ann@example.com",
  "at getToken (http://auth:8080/node_modules/@scope/token.js:12:3)",
  "https://unpkg.com/react@18.2.0/index.js ssh://git@example.com/shop.git",
  "task-0123456789abcdefghijklmn bypass=1 author=ann",
])("keeps %j", (input) => {
  expect(text(input)).toBe(input);
});

describe("settings", () => {
  it("masks e-mail addresses on request, and nothing that only looks like one", () => {
    const lookalikes = "logo@2x.png shop@2.10.0 render@app.js:1:2";
    expect(createRedactor({ emails: true }).text(`zoë+a@mail.example.com ${lookalikes}`)).toBe(
      `[redacted] ${lookalikes}`,
    );
  });

  it("applies a pattern to every match, but not to placeholders or empty matches", () => {
    const redactor = createRedactor({ patterns: [/acct-\d+/i, /act/, /z*/] });
    expect(redactor.text("ACCT-1 acct-2 [redacted]")).toBe("[redacted] [redacted] [redacted]");
  });

  it("finds a literal secret, also URL-encoded, and ignores an empty one", () => {
    expect(createRedactor({ secrets: ["a+b/c(d1", ""] }).text("a+b/c(d1 a%2Bb%2Fc(d1 a")).toBe(
      "[redacted] [redacted] a",
    );
  });
});
