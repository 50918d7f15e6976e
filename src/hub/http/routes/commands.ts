import * as z from "zod";
import { Conflict, Forbidden } from "../../errors.ts";
import { sameSecret } from "../../ids.ts";
import { requireOpen } from "../../queue/answering.ts";
import { name, parse } from "../../schema/requests.ts";
import { runCommand } from "../../shell-command.ts";
import { jsonOf } from "../input.ts";
import { type Routes, whileWanted } from "../server.ts";
import type { QuestionRequest } from "./questions.ts";

const Typed = z.object({ command: name(4000).regex(/^[^\0]*$/, "Must not hold a NUL character") });

/** A command lives as long as its request: the page stops it by hanging up, as a closed tab does too. */
export const commandRoutes: Routes = (app, site) => {
  const { commandKey } = site;
  const running = new Set<Promise<void>>();
  app.addHook("onClose", async () => void (await Promise.all(running)));

  app.post("/questions/:id/commands", async (request: QuestionRequest, reply) => {
    if (commandKey === undefined) throw new Forbidden("Commands are off. Start with --allow-commands to turn them on.");
    if (!sameSecret(String(request.headers["x-command-key"] ?? ""), commandKey)) {
      throw new Forbidden("That is not the key that unlocks commands.");
    }
    const wanted = whileWanted(site, reply);
    const { command } = parse(Typed, await jsonOf(request), "Invalid command");
    const { project_directory } = await request.hub.db.read((tx) => requireOpen(tx, request.params.id));
    if (project_directory === null) throw new Conflict("This question names no directory to run a command in.");

    const { lines, ended } = await runCommand(command, project_directory, wanted);
    running.add(ended);
    void ended.then(() => running.delete(ended));
    return reply.type("application/x-ndjson").header("cache-control", "no-store").send(lines);
  });
};
