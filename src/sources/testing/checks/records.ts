/** Checks in which the vendor answers normally, and its records are awkward. */
import { HOUR, MINUTE } from "../../../hub/time.ts";
import { type Check, ensure } from "../trial.ts";

export const twice: Check = {
  promise: "files each record once, however often it is polled",
  run: (trial) =>
    trial(async (t) => {
      await t.addPages();
      await t.pollWell();
      await t.ensureFiledOnce("read() must return every record of the window, with `next` while more pages follow.");
      await t.add(t.now);
      t.letSettle();
      await t.pollWell();
      t.letSettle();
      await t.pollWell();
      await t.pollWell({ backfillMs: 12 * HOUR });
      await t.ensureFiledOnce("A later poll must find what is new. Read all of the window that is given.");
    }),
};

export const ties: Check = {
  promise: "loses no record that shares a timestamp across the edge of a page",
  run: (trial) =>
    trial(async (t) => {
      await t.addPages({ tied: true });
      await t.pollWell();
      await t.ensureFiledOnce("A timestamp alone cannot be a page token. Use the vendor's cursor, or add the id.");
    }),
};

export const late: Check = {
  promise: "finds a record that appears five minutes after its timestamp",
  run: (trial) =>
    trial(async (t) => {
      await t.pollWell();
      await t.add(t.now - 5 * MINUTE);
      t.letSettle();
      await t.pollWell();
      await t.ensureFiledOnce("Read from window.from, and keep the stream's overlapMs above the vendor's delay.");
    }),
};

export const future: Check = {
  promise: "is not led past other records by one that is dated in the future",
  run: (trial) =>
    trial(async (t) => {
      const ahead = t.now + 3 * HOUR;
      await t.add(ahead);
      t.letSettle();
      await t.pollWell();
      await t.add(t.now);
      t.letSettle();
      await t.pollWell();
      t.now = Math.max(t.now, ahead);
      t.letSettle();
      await t.pollWell();
      await t.ensureFiledOnce("Read the window that is given, and never go by the newest timestamp seen so far.");
    }),
};

export const malformed: Check = {
  promise: "sets a malformed record aside and files its neighbours",
  run: (trial) =>
    trial(async (t) => {
      await t.standIn.addMalformed({ at: t.now - 5.5 * HOUR });
      await t.addPages();
      const { ok, error, quarantined } = await t.poll();
      const advice = "Return records from read() as they came, and throw from normalize() for one that is unreadable.";
      ensure(ok, `One malformed record failed the whole poll (${error}). ${advice}`);
      await t.ensureFiledOnce(advice);
      ensure(quarantined > 0, `The malformed record was not quarantined, so nobody would hear of it. ${advice}`);
    }),
};
