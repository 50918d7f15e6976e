import type { FastifyRequest } from "fastify";
import { HubError, Invalid, TooLarge } from "../../hub/errors.ts";
import { Allowance } from "../../hub/http/allowance.ts";
import { bytesOf, MB } from "../../hub/http/body.ts";
import { parseBody } from "../../hub/http/json.ts";
import { errorBody, type Routes } from "../../hub/http/server.ts";
import { type Arrival, directDoor, prepare } from "../../hub/intake/prepare.ts";
import type { Recorded } from "../../hub/intake/record.ts";
import { takeIn } from "../../hub/intake/take-in.ts";
import { requireOwnProject } from "../../hub/queue/tokens.ts";
import { viewOf } from "../../hub/queue/views.ts";
import { newItem } from "../../hub/rules/lifecycle.ts";
import type { Report } from "../../hub/schema/report.ts";
import type { Item } from "../../hub/store/tables.ts";
import { clip } from "../../hub/text.ts";

const LARGEST_REPORT = 2 * MB;
const LARGEST_BATCH = { bytes: 10 * MB, reports: 1000 };
const REPORTS_A_MINUTE = 60;

export const ingestRoutes: Routes = (app, { hub, receipts }) => {
  const allowance = new Allowance(REPORTS_A_MINUTE, "reports", hub.clock);

  app.post("/ingest", { bodyLimit: LARGEST_BATCH.bytes }, async (request, reply) => {
    const bytes = await bytesOf(request);
    if (bytes.length > LARGEST_REPORT && !bytes.toString("utf8", 0, 1024).trimStart().startsWith("["))
      throw reportTooLarge();
    const body = parseBody(bytes, request.contentType);
    const inputs = Array.isArray(body) ? body : [body];
    if (inputs.length > LARGEST_BATCH.reports)
      throw new TooLarge("A batch can hold at most 1,000 reports. Send it in parts.");
    if (inputs.length === 0) throw new Invalid("The batch is empty.");
    if (request.isAnonymous) allowance.spend(request.ip, inputs.length);

    if (!Array.isArray(body)) {
      const arrival = arrive(request, body, "");
      const [recorded] = (await takeIn(hub, [arrival])) as [Recorded];
      const item = ownView(arrival, recorded);
      return reply
        .code(201)
        .send({ ok: true, id: item.id, item, receipt: await receipts.issue(item.id), warnings: arrival.warnings });
    }

    const mayHoldLargeOnes = bytes.length > LARGEST_REPORT;
    const outcomes = inputs.map((input, place) => {
      try {
        if (mayHoldLargeOnes && Buffer.byteLength(JSON.stringify(input)) > LARGEST_REPORT) throw reportTooLarge();
        return arrive(request, input, `#${place}`);
      } catch (error) {
        if (error instanceof HubError) return error;
        throw error;
      }
    });
    const arrivals = outcomes.filter((outcome): outcome is Arrival => !(outcome instanceof HubError));
    const recorded = (await takeIn(hub, arrivals)).values();
    const results = outcomes.map(async (outcome) => {
      if (outcome instanceof HubError) return errorBody(outcome);
      const { id } = (recorded.next().value as Recorded).item as Item;
      return { ok: true, id, receipt: await receipts.issue(id), warnings: outcome.warnings };
    });
    const rejected = outcomes.length - arrivals.length;
    const error =
      rejected > 0 ? `${rejected} of ${outcomes.length} reports were refused. Their results say why.` : undefined;
    return reply
      .code(rejected === 0 ? 201 : arrivals.length > 0 ? 207 : 400)
      .send({ ok: !error, error, accepted: arrivals.length, rejected, results: await Promise.all(results) });
  });
};

function reportTooLarge(): TooLarge {
  return new TooLarge("This report is too large: the limit is 2 MB. Send big files as attachments.");
}

export function originOf({ headers, ip }: FastifyRequest, route: string): string {
  return clip(`${route} from ${headers.origin ?? ip}`, 200);
}

function arrive(request: FastifyRequest, input: unknown, keySuffix: string): Arrival {
  const { hub } = request;
  const key = request.headers["idempotency-key"];
  const sightingName = typeof key === "string" && key.trim() ? key.trim() + keySuffix : undefined;
  const door = { ...directDoor(originOf(request, "POST /ingest")), sightingName };
  const arrival = prepare({ report: input as Partial<Report> }, door, hub.redactor, hub.clock());
  requireOwnProject(hub, arrival.project);
  return arrival;
}

/** The item as this report alone would have made it. Anyone can aim a report at an item, so no more may show. */
function ownView({ sighting, door }: Arrival, { item, created }: Recorded): ReturnType<typeof viewOf> {
  const [stored, report] = [item as Item, sighting?.report as Report];
  if (created) return viewOf(stored, report);
  const { id, status, occurrences, first_seen_at, last_seen_at, created_at, updated_at, regressions } = stored;
  const own = newItem(id, report, door.origin, { occurrences, users: 0, first_seen_at, last_seen_at }, created_at);
  return viewOf({ ...own, status, updated_at, regressions }, report);
}
