import type { FastifyRequest } from "fastify";
import { bytesOf } from "../../hub/http/input.ts";
import type { PushedRequest } from "../connector.ts";

export async function pushedRequest(request: FastifyRequest, receivedAt: number): Promise<PushedRequest> {
  const [path = "", ...query] = request.url.split("?");
  const headers = Object.entries(request.headers).map(([name, value]) => [name, [value].flat().join(", ")]);
  return {
    method: request.method,
    path,
    params: request.params as Record<string, string>,
    query: new URLSearchParams(query.join("?")),
    headers: { ...Object.fromEntries(headers), "content-type": request.contentType },
    body: await bytesOf(request),
    receivedAt,
  };
}
