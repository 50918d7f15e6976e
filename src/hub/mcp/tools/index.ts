import type { Tool } from "../tool.ts";
import { addComment } from "./add-comment.ts";
import { claimFeedback } from "./claim-feedback.ts";
import { getFeedback } from "./get-feedback.ts";
import { getStats } from "./get-stats.ts";
import { linkChange } from "./link-change.ts";
import { listFeedback } from "./list-feedback.ts";
import { resolveFeedback } from "./resolve-feedback.ts";
import { submitFeedback } from "./submit-feedback.ts";
import { updateFeedback } from "./update-feedback.ts";
import { updateStatus } from "./update-status.ts";

export const QUEUE_TOOLS: Tool[] = [
  submitFeedback,
  listFeedback,
  getFeedback,
  updateFeedback,
  claimFeedback,
  updateStatus,
  addComment,
  linkChange,
  resolveFeedback,
  getStats,
];
