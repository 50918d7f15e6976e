import { TooMany } from "../errors.ts";
import { type Clock, MINUTE } from "../time.ts";

/** So many things a minute for each address. One request may spend several, as a batch of reports does. */
export class Allowance {
  readonly #perMinute: number;
  readonly #things: string;
  readonly #clock: Clock;
  /** In the order that their minutes began. */
  readonly #windows = new Map<string, { endsAt: number; spent: number }>();

  constructor(perMinute: number, things: string, clock: Clock) {
    this.#perMinute = perMinute;
    this.#things = things;
    this.#clock = clock;
  }

  /** Spends all of `amount` or throws, so that a refused request can simply be sent again. */
  spend(address: string, amount = 1): void {
    const now = this.#clock();
    for (const [other, { endsAt }] of this.#windows) {
      if (endsAt > now) break;
      this.#windows.delete(other);
    }
    const window = this.#windows.get(address) ?? { endsAt: now + MINUTE, spent: 0 };
    if (window.spent + amount > this.#perMinute) {
      const limit = `Without the token, an address may send ${this.#perMinute} ${this.#things} a minute.`;
      throw new TooMany(`${limit} Nothing was stored: send fewer, or try again later.`, window.endsAt - now);
    }
    window.spent += amount;
    this.#windows.set(address, window);
  }
}
