import type { FastifyRequest } from "fastify";
import * as z from "zod";
import { asImage } from "../../mcp/images.ts";
import { answerQuestion, dismissQuestion } from "../../queue/answering.ts";
import { getQuestion, listQuestions } from "../../queue/questions.ts";
import { parse } from "../../schema/requests.ts";
import { jsonOf, MB } from "../body.ts";
import type { Routes } from "../server.ts";
import { Author } from "./items.ts";

export type QuestionRequest = FastifyRequest<{ Params: { id: string } }>;

const MOST_IMAGES = 5;

const PastedImage = z.object({ data: z.string() }).transform(({ data }, context) => {
  const image = asImage(Buffer.from(data, "base64"));
  if (image) return image;
  context.addIssue({ code: "custom", message: "Expected a PNG, JPEG, GIF or WebP of at most 3.75 MB, in base64" });
  return z.NEVER;
});

const Answer = z.object({
  feedback: z.string().max(50_000),
  images: z.array(PastedImage).max(MOST_IMAGES).optional(),
  author: Author,
});

export const questionRoutes: Routes = (app, { hub, commandKey }) => {
  app.get("/questions", async (_request, reply) =>
    reply.header("cache-control", "no-store").send({ items: await listQuestions(hub) }),
  );

  app.get("/questions/:id/state", async ({ params }: QuestionRequest, reply) => {
    const question = await getQuestion(hub, params.id);
    const commands = commandKey !== undefined && question.project_directory !== undefined;
    return reply.header("cache-control", "no-store").send({ ...question, commands });
  });

  app.post("/questions/:id/answer", { bodyLimit: (MOST_IMAGES * 5 + 1) * MB }, async (request: QuestionRequest) => {
    const { author, ...answer } = parse(Answer, await jsonOf(request), "Invalid answer");
    await answerQuestion(hub, request.params.id, answer, author);
    return { ok: true };
  });

  app.post("/questions/:id/dismiss", async ({ params }: QuestionRequest) => {
    await dismissQuestion(hub, params.id, { role: "human", name: "human" });
    return { ok: true };
  });
};
