import type { FastifyReply, FastifyRequest } from "fastify";
import { Forbidden, Unauthorized } from "../errors.ts";
import { sameSecret } from "../ids.ts";
import { clip, quoted } from "../text.ts";
import type { Access, AccessTable } from "./access.ts";
import { isOwnHost, isTrustedOrigin } from "./origins.ts";

const COOKIE = "lb_token";

export interface Boundary {
  access: AccessTable;
  /** Set in token mode. */
  token?: string;
  allowedOrigins: string[];
  allowedHosts: string[];
}

declare module "fastify" {
  interface FastifyRequest {
    /** The caller may see and change the whole queue. */
    isOperator: boolean;
    /** The hub is open to the network and the caller has no token, so rate limits apply. */
    isRationed: boolean;
  }
}

/** Lets a request through to its route, answers it if it is a preflight or a sign-in link, or throws. */
export function guard(boundary: Boundary, request: FastifyRequest, reply: FastifyReply): "admitted" | "answered" {
  const { host, origin } = request.headers;
  reply.header("x-content-type-options", "nosniff");
  if (!isOwnHost(host, boundary.allowedHosts)) {
    throw new Forbidden(
      `The hub does not answer to the name ${quoted(clip(host ?? "", 100))}. Use its address, or add the name to "allowedHosts" in the config file.`,
    );
  }

  const isPreflight = request.method === "OPTIONS";
  const access = accessOf(boundary, request);
  const isForeign = origin !== undefined && !isOwnOrigin(origin, host);
  if (access === "operator") {
    if (isForeign || isPreflight) throw new Forbidden("Only programs and the hub's own pages may use this route.");
    // A page's own links may lead here, but it must not embed what it cannot read.
    reply.header("cross-origin-resource-policy", "same-origin");
  } else {
    // Even a refusal must be readable, or the page could not show its cause. No credentials are ever allowed.
    reply.header("access-control-allow-origin", "*").header("access-control-expose-headers", "retry-after");
    if (isPreflight)
      return answerPreflight(
        request,
        reply,
        access === "public" || isTrustedOrigin(origin ?? "", boundary.allowedOrigins),
      );
    if (access !== "public" && isForeign && !isTrustedOrigin(origin, boundary.allowedOrigins))
      throw strangerRefused(origin);
  }

  request.isRationed = !hasToken(boundary, request);
  request.isOperator = !isForeign && !request.isRationed;
  if (access === "operator" && !request.isOperator) throw tokenNeeded();
  const isSignInLink = request.isOperator && request.method === "GET" && tokenInQuery(request) !== undefined;
  return boundary.token && isSignInLink ? signIn(boundary.token, request, reply) : "admitted";
}

export function tokenNeeded(): Unauthorized {
  return new Unauthorized(
    'This hub is open to the network, so this route needs its token: send "Authorization: Bearer <token>".',
  );
}

function strangerRefused(origin: string): Forbidden {
  return new Forbidden(
    `Pages on ${quoted(clip(origin, 200))} may not use this hub. Add the origin to "allowedOrigins" in the config file.`,
  );
}

function accessOf({ access }: Boundary, request: FastifyRequest): Access {
  const asked = request.method === "OPTIONS" ? request.headers["access-control-request-method"] : request.method;
  const methods = asked === undefined ? ["GET", "POST"] : [asked === "HEAD" ? "GET" : asked];
  const level = methods.map((method) => access[`${method} ${request.routeOptions.url}`]).find(Boolean);
  if (level) return level;
  if (request.is404 && request.method !== "OPTIONS") return "public";
  throw new Forbidden("This route is not open to anyone.");
}

function isOwnOrigin(origin: string, host: string | undefined): boolean {
  if (origin === `http://${host}` || origin === `https://${host}`) return true;
  // The hub's pages are its own under each of its loopback names.
  const port = /^(?:localhost|127\.0\.0\.1|\[::1\])(:\d+)$/.exec(host ?? "")?.[1];
  return port !== undefined && ["localhost", "127.0.0.1", "[::1]"].some((name) => origin === `http://${name}${port}`);
}

function answerPreflight(request: FastifyRequest, reply: FastifyReply, isTrusted: boolean): "answered" {
  if (!isTrusted && request.headers.origin) throw strangerRefused(request.headers.origin);
  reply.code(204).headers({
    "access-control-allow-methods": "GET, POST",
    "access-control-allow-headers":
      request.headers["access-control-request-headers"] ?? "Content-Type, Idempotency-Key",
    "access-control-allow-private-network": "true",
    "access-control-max-age": "600",
  });
  reply.send();
  return "answered";
}

function tokenInQuery(request: FastifyRequest): string | undefined {
  const { token } = request.query as Record<string, unknown>;
  return typeof token === "string" ? token : undefined;
}

function hasToken({ token }: Boundary, request: FastifyRequest): boolean {
  if (token === undefined) return true;
  const bearer = /^Bearer +(\S+)/i.exec(request.headers.authorization ?? "")?.[1];
  const cookie = request.server.parseCookie(request.headers.cookie ?? "")[COOKIE];
  return [bearer, cookie, tokenInQuery(request)].some((given) => given !== undefined && sameSecret(given, token));
}

/** Moves the token from the address, where history and logs would keep it, to a cookie. */
function signIn(token: string, request: FastifyRequest, reply: FastifyReply): "answered" {
  const { pathname, searchParams } = new URL(request.url.replace(/^\/+/, "/"), "http://hub");
  searchParams.delete("token");
  reply.header(
    "set-cookie",
    request.server.serializeCookie(COOKIE, token, { path: "/", httpOnly: true, sameSite: "lax" }),
  );
  reply.redirect(searchParams.size > 0 ? `${pathname}?${searchParams}` : pathname);
  return "answered";
}
