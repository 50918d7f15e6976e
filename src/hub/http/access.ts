/**
 * Who may call a route.
 * - `public`: anyone. It holds nothing of the queue, or checks its own signature.
 * - `report`: any program, and pages on trusted origins. No token; rate-limited in token mode.
 * - `sdk`: as `report`, with a project's write-only key and a higher rate.
 * - `receipt`: as `report`, for the one item that the receipt in the path names.
 * - `pins`: as `report` for one project's pins, and as `operator` for anything more.
 * - `operator`: programs and the hub's own pages, with the token in token mode.
 */
export type Access = "public" | "report" | "sdk" | "receipt" | "pins" | "operator";
export type AccessTable = Record<string, Access>;

/** A route that is missing here is refused. Each vendor's SDK routes are added, as `sdk`, when the hub starts. */
export const ACCESS: AccessTable = {
  "GET /health": "public",
  "GET /widget.js": "public",
  "GET /widget/*": "public",
  "GET /dashboard/*": "public",
  "GET /answer-page/*": "public",
  "POST /webhooks/:source": "public",

  "POST /ingest": "report",

  "GET /receipts/:receipt": "receipt",
  "POST /receipts/:receipt/comments": "receipt",
  "POST /receipts/:receipt/verdict": "receipt",
  "POST /receipts/:receipt/attachments": "receipt",
  "POST /receipts/:receipt/questions/:id/answer": "receipt",

  "GET /feedback": "pins",
  "GET /changes": "pins",

  "GET /": "operator",
  "GET /queue": "operator",
  "GET /queue/:id": "operator",
  "POST /queue/:id/comment": "operator",
  "POST /queue/:id/status": "operator",
  "GET /feedback/:id": "operator",
  "PATCH /feedback/:id": "operator",
  "DELETE /feedback/:id": "operator",
  "POST /feedback/:id/attachments": "operator",
  "DELETE /feedback/:id/attachments/:attachmentId": "operator",
  "GET /blob/:id/:attachmentId": "operator",
  "GET /questions": "operator",
  "GET /questions/:id": "operator",
  "GET /questions/:id/state": "operator",
  "POST /questions/:id/answer": "operator",
  "POST /questions/:id/dismiss": "operator",
  // It also needs the command key, which the route checks.
  "POST /questions/:id/commands": "operator",
  "POST /deployed": "operator",
  "GET /overview": "operator",
  "GET /trends": "operator",
  "POST /bulk": "operator",
  "GET /sources": "operator",
  "POST /sources/:source/poll": "operator",
  "POST /mcp": "operator",
  "GET /mcp": "operator",
  "DELETE /mcp": "operator",
};
