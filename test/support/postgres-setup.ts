import { onServer, startPostgres } from "./postgres.ts";

export default async function setup(project) {
  const server = await startPostgres();
  await onServer(server.url, "create extension pg_trgm");
  project.provide("postgres", server.url);
  return server.remove;
}
