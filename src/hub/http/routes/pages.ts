import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { gzipSync } from "node:zlib";
import type { FastifyReply, FastifyRequest } from "fastify";
import { NotFound } from "../../errors.ts";
import { digest } from "../../ids.ts";
import type { Routes } from "../server.ts";

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
  ".woff2": "font/woff2",
};

const PAGE_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "font-src 'self'",
  "connect-src 'self'",
  "img-src 'self' data: blob:",
  "form-action 'self'",
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join("; ");

/** Each page's path, and the folder of the app that draws it. */
const PAGES = { "/queue": "dashboard", "/queue/:id": "dashboard", "/questions/:id": "answer-page" };

interface Asset {
  type: string;
  etag: string;
  bytes: Buffer;
  gzipped: Buffer;
}

type AssetRequest = FastifyRequest<{ Params: { "*": string } }>;

/** Serves what the build made. The files are few and small, so each is read and compressed once. */
export const pageRoutes: Routes = (app, { assets }) => {
  const loaded = new Map<string, Asset>();

  async function send(
    path: string,
    cacheControl: string,
    request: FastifyRequest,
    reply: FastifyReply,
  ): Promise<FastifyReply> {
    const asset = loaded.get(path) ?? (await load(assets, path));
    loaded.set(path, asset);
    reply.headers({ etag: asset.etag, "cache-control": cacheControl, vary: "accept-encoding" }).type(asset.type);
    if (request.headers["if-none-match"] === asset.etag) return reply.code(304).send();
    const takesGzip = request.headers["accept-encoding"]?.includes("gzip");
    return takesGzip ? reply.header("content-encoding", "gzip").send(asset.gzipped) : reply.send(asset.bytes);
  }

  app.get("/widget.js", (request, reply) => send("widget/widget.js", "public, max-age=300", request, reply));
  for (const folder of ["widget", "dashboard", "answer-page", "sign-in"]) {
    app.get(`/${folder}/*`, (request: AssetRequest, reply) => {
      reply.header("content-security-policy", PAGE_POLICY);
      return send(`${folder}/${request.params["*"]}`, "public, max-age=300", request, reply);
    });
  }

  app.get("/", (_request, reply) => reply.redirect("/queue"));
  for (const [path, folder] of Object.entries(PAGES)) {
    app.get(path, (request, reply) => {
      reply.headers({ "content-security-policy": PAGE_POLICY, "referrer-policy": "same-origin" });
      return send(`${folder}/index.html`, "no-cache", request, reply);
    });
  }
};

async function load(folder: string, path: string): Promise<Asset> {
  const type = TYPES[extname(path)];
  const isPlain = path.split("/").every((segment) => /^\w[\w.-]*$/.test(segment));
  const bytes = type && isPlain ? await readFile(join(folder, path)).catch(() => undefined) : undefined;
  if (!type || !bytes) throw new NotFound("There is no such file.");
  return { type, bytes, etag: `W/"${digest(bytes)}"`, gzipped: gzipSync(bytes, { level: 9 }) };
}
