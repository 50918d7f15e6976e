import type { FastifyRequest } from "fastify";
import * as z from "zod";
import { Invalid } from "../../errors.ts";
import { recordDeployment } from "../../queue/deployments.ts";
import { getItem } from "../../queue/details.ts";
import { editItem } from "../../queue/edit.ts";
import { eraseItem } from "../../queue/erase.ts";
import { addComment, setStatus } from "../../queue/work.ts";
import { AuthorName, CommentBody, Deployment, Edit, Note, parse, word } from "../../schema/requests.ts";
import { Status } from "../../schema/vocabulary.ts";
import { actorOf } from "../callers.ts";
import { jsonOf } from "../input.ts";
import { errorBody, type Routes } from "../server.ts";

export type ItemRequest = FastifyRequest<{ Params: { id: string } }>;

const SignedEdit = Edit.extend({ author: AuthorName });
const Comment = z.object({ body: CommentBody, author: AuthorName });
const StatusChange = z.object({ status: word(Status), note: Note.optional(), author: AuthorName });

export const itemRoutes: Routes = (app) => {
  app.get("/feedback/:id", async (request: ItemRequest) => (await getItem(request.hub, request.params.id)).details);

  app.patch("/feedback/:id", async (request: ItemRequest) => {
    const { author, ...edit } = parse(SignedEdit.strict(), await jsonOf(request), "Invalid edit");
    await editItem(request.hub, request.params.id, edit, actorOf(request, author));
    return { ok: true, item: (await getItem(request.hub, request.params.id)).details };
  });

  app.delete("/feedback/:id", async (request: ItemRequest) => {
    await eraseItem(request.hub, request.params.id);
    return { ok: true };
  });

  app.post("/queue/:id/comment", async (request: ItemRequest, reply) => {
    const { body, author } = parse(Comment, await jsonOf(request), "Invalid comment");
    const { id } = await addComment(request.hub, request.params.id, body, actorOf(request, author));
    return reply.redirect(`/queue/${encodeURIComponent(id)}?done=comment`, 303);
  });

  app.post("/queue/:id/status", async (request: ItemRequest, reply) => {
    try {
      const { author, ...change } = parse(StatusChange, await jsonOf(request), "Invalid status");
      const { id } = await setStatus(request.hub, request.params.id, change, actorOf(request, author));
      return reply.redirect(`/queue/${encodeURIComponent(id)}?done=status`, 303);
    } catch (error) {
      if (!(error instanceof Invalid)) throw error;
      return reply.code(400).send({ ...errorBody(error), valid: Status.options });
    }
  });

  app.post("/deployed", async (request) => {
    const deployment = parse(Deployment, await jsonOf(request), "Invalid deployment");
    return { ok: true, ...deployment, items: await recordDeployment(request.hub, deployment) };
  });
};
