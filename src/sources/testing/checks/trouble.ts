/** Checks in which the vendor, or another runner, gets in the way. */
import { HOUR, MINUTE } from "../../../hub/time.ts";
import { type Answer, refusal } from "../relay.ts";
import { type Check, ensure, type Trial } from "../trial.ts";

const LET_IT_THROW = "Let errors from context.http pass, or throw a SourceError";

export const failures: Check = {
  promise: "loses and repeats nothing when the vendor fails at each request in turn",
  async run(trial) {
    const requests = await trial(async (t) => {
      await t.addPages();
      await t.pollWell();
      return t.relay.requests.length;
    });
    ensure(requests > 0, "The connector sent the stand-in no request.");
    for (let first = 1; first <= requests; first++) {
      await trial(async (t) => {
        await t.addPages();
        // It lasts for the rest of the poll, since a single failure would only be retried.
        t.relay.interference = (_, pass) => (t.relay.requests.length < first ? pass() : refusal(503, "An outage"));
        await t.poll();
        t.relay.interference = undefined;
        t.letSettle();
        await t.pollWell();
        await t.ensureFiledOnce(
          `The vendor failed from request ${first} of ${requests}, then recovered. ${LET_IT_THROW}: an empty page moves the cursor.`,
        );
      });
    }
  },
};

async function requestsOfScheduledPoll(t: Trial): Promise<number> {
  const before = t.relay.requests.length;
  await t.poll({ scheduled: true });
  return t.relay.requests.length - before;
}

export const rateLimit: Check = {
  promise: "stays away for as long as a 429's Retry-After asks, then catches up",
  run: (trial) =>
    trial(async (t) => {
      const advice = `${LET_IT_THROW} with retryAfterMs, and leave retries to the hub.`;
      await t.addPages();
      t.relay.interference = () => refusal(429, "Too many requests", { "retry-after": "1800" });
      ensure(!(await t.poll({ scheduled: true })).ok, `A poll passed for a success although it got a 429. ${advice}`);
      const asked = t.relay.requests.map(({ method, path, body }) => `${method} ${path} ${body}`);
      ensure(new Set(asked).size === asked.length, `A request was repeated at once after a 429. ${advice}`);
      t.relay.interference = undefined;
      t.now += 29 * MINUTE;
      ensure(
        (await requestsOfScheduledPoll(t)) === 0,
        `The vendor was called before Retry-After had passed. ${advice}`,
      );
      t.now += 2 * MINUTE;
      await t.pollWell({ scheduled: true });
      await t.ensureFiledOnce("Polling must resume once Retry-After has passed, so a 429 must not pause the source.");
    }),
};

export const unauthorized: Check = {
  promise: "pauses on a 401, and catches up once the credentials work",
  run: (trial) =>
    trial(async (t) => {
      const advice = `${LET_IT_THROW} with pause: true.`;
      await t.addPages();
      t.relay.interference = () => refusal(401, "Unknown token");
      ensure(!(await t.poll({ scheduled: true })).ok, `A poll passed for a success although it got a 401. ${advice}`);
      ensure(!t.source.connector.check || !(await t.passesCheck()), `check() passed although it got a 401. ${advice}`);
      t.now += 2 * HOUR;
      ensure((await requestsOfScheduledPoll(t)) === 0, `Scheduled polls went on after a 401. ${advice}`);
      t.relay.interference = undefined;
      ensure(await t.passesCheck(), "check() refuses the stand-in's own credentials.");
      await t.pollWell();
      await t.ensureFiledOnce("A poll that is asked for must read what the pause left unread.");
    }),
};

export const endless: Check = {
  promise: "comes to an end when the vendor's pages never do, and loses nothing",
  run: (trial) =>
    trial(async (t) => {
      await t.addPages();
      // Each address repeats its first answer, so the first page names a next one for ever.
      const firstAnswers = new Map<string, Promise<Answer>>();
      t.relay.interference = ({ method, path }, pass) => {
        const address = `${method} ${path.split("?")[0]}`;
        const answer = firstAnswers.get(address) ?? pass();
        firstAnswers.set(address, answer);
        return answer;
      };
      await t.poll();
      t.relay.interference = undefined;
      t.letSettle();
      await t.pollWell();
      await t.ensureFiledOnce("Return the vendor's token even if it repeats. The hub notices, and fails the poll.");
      ensure(
        t.pages.some((page) => page?.next),
        "No page had a `next`, so paging went untested. Give the stand-in pages of `pageSize` records.",
      );
    }),
};

export const twoRunners: Check = {
  promise: "files each record once when two runners poll at once",
  async run(trial) {
    const advice = "A connector must keep no state between calls: a page that it returns may never be stored.";
    await trial(async (t) => {
      await t.addPages();
      const other = await t.newRunner();
      await Promise.all([t.pollWell({ scheduled: true }), t.pollWell({ scheduled: true }, other)]);
      await t.ensureFiledOnce(advice);
    });
    // The harder case: one stalls with a page in hand until its lease has passed to the other.
    await trial(async (t) => {
      await t.addPages();
      const other = await t.newRunner();
      t.afterRead = async () => {
        t.afterRead = undefined;
        t.now += 15 * MINUTE;
        await t.poll({}, other);
      };
      await t.poll();
      await t.ensureFiledOnce(advice);
    });
  },
};
