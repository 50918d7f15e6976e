import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type { Hub } from "../../hub/hub.ts";
import type { Desk } from "../../hub/mcp/desk.ts";
import { toolsAt } from "../../hub/mcp/tools/index.ts";
import type { Asked } from "../../hub/queue/asking.ts";
import { openQuestions } from "../../hub/store/questions.ts";
import { DAY, MINUTE, SECOND } from "../../hub/time.ts";
import { hubUrl } from "../address.ts";
import type { Config } from "../config/load.ts";
import { needsOpening, openPage, pageUrl } from "./browser.ts";
import type { PageServer } from "./page-server.ts";
import { type AskingSettings, readCommandKey } from "./settings.ts";

const CHECK_EVERY = 2 * SECOND;
const PROBE_PATIENCE = 3 * SECOND;
/** The next question often follows an answer closely. After this, the port is left free for a real hub. */
const LINGER = MINUTE;

export interface DeskOptions extends AskingSettings {
  host: string;
  port: number;
  config: Config;
}

interface Whereabouts {
  url: string;
  runsCommands: boolean;
}

/** The desk of a process that is not a hub. For as long as its questions are open, it sees that their page is served. */
export class OwnDesk implements Desk {
  readonly waitMs: number;
  readonly #hub: Hub;
  readonly #options: DeskOptions;
  readonly #asked = new Set<string>();
  readonly #inTurn = pLimit(1);
  readonly #closing = new AbortController();
  #server: PageServer | undefined;
  #neededAt = 0;

  constructor(hub: Hub, options: DeskOptions) {
    this.waitMs = options.waitMs;
    this.#hub = hub;
    this.#options = options;
    void this.#keepWatch();
  }

  async present(asked: Asked): Promise<string | undefined> {
    const { id, state } = asked.question;
    if (state !== "open") return undefined;
    this.#asked.add(id);
    const { url, runsCommands } = await this.#inTurn(() => this.#reach(id));
    if (this.#options.open && needsOpening(asked)) {
      void openPage(pageUrl(url, asked), runsCommands ? readCommandKey() : undefined);
    }
    return pageUrl(url, asked);
  }

  /** After a restart, a page that is still open in the person's browser works again before the agent calls. */
  async adoptRecent(): Promise<void> {
    for (const { id, item_id, created_at } of await this.#hub.db.read(openQuestions)) {
      if (item_id === null && created_at > this.#hub.clock() - DAY) this.#asked.add(id);
    }
    await this.#check();
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#inTurn(() => this.#server?.stop());
  }

  /** The hub, or the other agent, that was serving the page may exit at any time. */
  async #keepWatch(): Promise<void> {
    const { signal } = this.#closing;
    while (await sleep(CHECK_EVERY, true, { signal }).catch(() => false)) await this.#check();
  }

  async #check(): Promise<void> {
    const check = async (): Promise<void> => {
      if (this.#closing.signal.aborted || (this.#asked.size === 0 && !this.#server)) return;
      const waiting = (await this.#hub.db.read(openQuestions)).find(({ id }) => this.#asked.has(id));
      if (waiting) await this.#reach(waiting.id);
      else if (this.#hub.clock() - this.#neededAt > LINGER) {
        await this.#server?.stop();
        this.#server = undefined;
      }
    };
    // A failure here is told to the agent by its next call, which tries again.
    await this.#inTurn(check).catch(() => {});
  }

  async #reach(id: string): Promise<Whereabouts> {
    this.#neededAt = this.#hub.clock();
    const { host, port, commandKey } = this.#options;
    const elsewhere = async (): Promise<Whereabouts | undefined> =>
      port === 0 ? undefined : probe(hubUrl(host, port), id);
    if (!this.#server) {
      const found = await elsewhere();
      if (found) return found;
      const { servePage } = await import("./page-server.ts");
      const options = { ...this.#options, tools: toolsAt(this) };
      this.#server = await servePage(this.#hub, options).catch(() => undefined);
      // Either another agent took the port first, or it belongs to something that does not know this question.
      const winner = this.#server ? undefined : await elsewhere();
      if (winner) return winner;
      this.#server ??= await servePage(this.#hub, { ...options, port: 0 });
    }
    return { url: this.#server.url, runsCommands: commandKey !== undefined };
  }
}

/** Whether the server at `url` has this question. A hub on another database does not. */
async function probe(url: string, id: string): Promise<Whereabouts | undefined> {
  const get = (path: string): Promise<Response> =>
    fetch(url + path, { redirect: "error", signal: AbortSignal.timeout(PROBE_PATIENCE) });
  try {
    const reply = await get(`/questions/${id}/state`);
    const state = (await reply.json()) as { id?: string; commands?: boolean };
    if (state.id === id) return { url, runsCommands: state.commands === true };
    // A hub in token mode will not say, so it is taken at its name.
    const health = reply.status === 401 ? ((await (await get("/health")).json()) as { name?: string }) : {};
    return health.name === "loopback-hub" ? { url, runsCommands: false } : undefined;
  } catch {
    return undefined;
  }
}
