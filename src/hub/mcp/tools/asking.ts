import type { Tool } from "../tool.ts";
import { addComment, addCommentAt } from "./add-comment.ts";
import type { Desk } from "./desk.ts";
import { feedbackLoopAt } from "./feedback-loop.ts";
import { QUEUE_TOOLS } from "./index.ts";

/** The ten tools with their questions going to `desk`, and `feedback_loop` if it is wanted. */
export function toolsAt(desk: Desk, withFeedbackLoop = false): Tool[] {
  const tools = QUEUE_TOOLS.map((tool) => (tool === addComment ? addCommentAt(desk) : tool));
  return withFeedbackLoop ? [...tools, feedbackLoopAt(desk)] : tools;
}
