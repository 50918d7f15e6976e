import type { FastifyRequest } from "fastify";
import * as z from "zod";
import { Invalid } from "../../errors.ts";
import { listItems, listWithEvidence } from "../../queue/lists.ts";
import { type ItemView, pinOf } from "../../queue/views.ts";
import { changeCursor, waitFor } from "../../queue/waiting.ts";
import { count, ListQuery, Project, parse, word } from "../../schema/requests.ts";
import { SECOND } from "../../time.ts";
import { tokenNeeded } from "../guard.ts";
import { type Routes, whileWanted } from "../server.ts";

const ViewQuery = ListQuery.extend({ view: word(z.enum(["pins", "list"])).optional() });
const ChangesQuery = z.object({
  project: Project.optional(),
  after: z.string().optional(),
  wait: count(0, 25).default(0),
});
/** These would let a page learn, one guess at a time, what a pin does not show. */
const REVEALING = ["query", "release", "environment"] as const;

/** A form sends the filters that were left blank too. */
export function filledIn(request: FastifyRequest): Record<string, unknown> {
  return Object.fromEntries(Object.entries(request.query as object).filter(([, value]) => value !== ""));
}

function requireProject(request: FastifyRequest, project: string | undefined): void {
  if (request.isOperator || project !== undefined) return;
  throw new Invalid("Invalid query", [{ path: "project", message: "Required: pins are read one project at a time" }]);
}

export const listRoutes: Routes = (app, site) => {
  const { hub } = site;

  app.get("/feedback", async (request) => {
    const { view, ...query } = parse(ViewQuery, filledIn(request), "Invalid query");
    if (!request.isOperator) {
      if (view !== "pins" && request.headers.origin === undefined) throw tokenNeeded();
      requireProject(request, query.project);
      const issues = REVEALING.filter((name) => query[name]).map((path) => ({
        path,
        message: "Pins cannot be filtered by this",
      }));
      if (issues.length > 0) throw new Invalid("Invalid query", issues);
    }
    if (view === "pins" || !request.isOperator) return listItems(hub, query, pinOf);
    const page = await listWithEvidence(hub, query);
    return view === "list" ? { ...page, items: page.items.map(withoutBulk) } : page;
  });

  app.get("/changes", async (request, reply) => {
    const { project, after, wait } = parse(ChangesQuery, filledIn(request), "Invalid query");
    requireProject(request, project);
    const moved = await waitFor(wait * SECOND, whileWanted(site, reply), async () => {
      const cursor = await changeCursor(hub, project);
      return String(cursor) === after ? undefined : cursor;
    });
    return reply.header("cache-control", "no-store").send({ cursor: moved ?? Number(after) });
  });
};

function withoutBulk(item: ItemView): ItemView & { attachments: [] } {
  const bulk = { screenshot_path: undefined, replay_url: undefined, error: undefined, breadcrumbs: undefined };
  return { ...item, ...bulk, console: [], network: [], repro_steps: [], attachments: [], extra: {} };
}
