import type { FastifyRequest } from "fastify";
import * as z from "zod";
import { Invalid } from "../../errors.ts";
import type { Actor } from "../../queue/access.ts";
import { recordDeployment } from "../../queue/deployments.ts";
import { getItem } from "../../queue/details.ts";
import { editItem } from "../../queue/edit.ts";
import { eraseItem } from "../../queue/erase.ts";
import { addComment, setStatus } from "../../queue/work.ts";
import { CommentBody, Deployment, Edit, Note, parse, word } from "../../schema/requests.ts";
import { Status } from "../../schema/vocabulary.ts";
import { jsonOf } from "../body.ts";
import { errorBody, type Routes } from "../server.ts";

export type ItemRequest = FastifyRequest<{ Params: { id: string } }>;

/** A form leaves a blank name in, so blank means the default. */
export const Author = z
  .string()
  .trim()
  .max(100)
  .optional()
  .transform((name): Actor => ({ role: "human", name: name || "human" }));

const SignedEdit = Edit.extend({ author: Author });
const Comment = z.object({ body: CommentBody, author: Author });
const StatusChange = z.object({ status: word(Status), note: Note.optional(), author: Author });

export const itemRoutes: Routes = (app, { hub }) => {
  app.get("/feedback/:id", async ({ params }: ItemRequest) => (await getItem(hub, params.id)).details);

  app.patch("/feedback/:id", async (request: ItemRequest) => {
    const { author, ...edit } = parse(SignedEdit.strict(), await jsonOf(request), "Invalid edit");
    await editItem(hub, request.params.id, edit, author);
    return { ok: true, item: (await getItem(hub, request.params.id)).details };
  });

  app.delete("/feedback/:id", async ({ params }: ItemRequest) => {
    await eraseItem(hub, params.id);
    return { ok: true };
  });

  app.post("/queue/:id/comment", async (request: ItemRequest, reply) => {
    const { body, author } = parse(Comment, await jsonOf(request), "Invalid comment");
    const { id } = await addComment(hub, request.params.id, body, author);
    return reply.redirect(`/queue/${encodeURIComponent(id)}?done=comment`, 303);
  });

  app.post("/queue/:id/status", async (request: ItemRequest, reply) => {
    try {
      const { author, ...change } = parse(StatusChange, await jsonOf(request), "Invalid status");
      const { id } = await setStatus(hub, request.params.id, change, author);
      return reply.redirect(`/queue/${encodeURIComponent(id)}?done=status`, 303);
    } catch (error) {
      if (!(error instanceof Invalid)) throw error;
      return reply.code(400).send({ ...errorBody(error), valid: Status.options });
    }
  });

  app.post("/deployed", async (request) => {
    const deployment = parse(Deployment, await jsonOf(request), "Invalid deployment");
    return { ok: true, ...deployment, items: await recordDeployment(hub, deployment) };
  });
};
