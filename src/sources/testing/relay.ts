import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, request, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { explain } from "../../hub/errors.ts";

export interface Relayed {
  method: string;
  /** With its query. */
  path: string;
  body: Buffer;
}

export interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer | string;
}

/** Answers in the stand-in's place, or calls `pass` to let the stand-in answer. */
export type Interference = (request: Relayed, pass: () => Promise<Answer>) => Answer | Promise<Answer>;

export function refusal(status: number, detail: string, headers: IncomingHttpHeaders = {}): Answer {
  return { status, headers: { "content-type": "application/json", ...headers }, body: JSON.stringify({ detail }) };
}

/** Stands between a connector and its stand-in, so that faults are real HTTP whichever client the connector uses. */
export class Relay {
  readonly requests: Relayed[] = [];
  interference: Interference | undefined;
  onRequest: (() => void) | undefined;
  readonly #target: string;
  readonly #server: Server;

  constructor(target: string) {
    this.#target = target;
    this.#server = createServer(async (incoming, outgoing) => {
      const { status, headers, body } = await this.#answer(incoming).catch((error: unknown) =>
        refusal(502, `The stand-in gave no answer: ${explain(error)}`),
      );
      outgoing.writeHead(status, headers).end(body);
    });
  }

  /** Resolves to its own origin. */
  async listen(): Promise<string> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.#server.closeAllConnections();
    await closed;
  }

  async #answer(incoming: IncomingMessage): Promise<Answer> {
    const { method = "GET", url: path = "/", headers } = incoming;
    const relayed = { method, path, body: await buffer(incoming) };
    this.requests.push(relayed);
    this.onRequest?.();
    const pass = async (): Promise<Answer> => {
      // `Host` stays the relay's, so that links which the stand-in builds from it lead back here.
      const sent = request(this.#target, { method, path, headers }).end(relayed.body);
      const [answer] = (await once(sent, "response")) as [IncomingMessage];
      return { status: answer.statusCode ?? 502, headers: answer.headers, body: await buffer(answer) };
    };
    return this.interference ? this.interference(relayed, pass) : pass();
  }
}
