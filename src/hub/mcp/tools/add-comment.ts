import * as z from "zod";
import { addComment as comment } from "../../queue/work.ts";
import { CommentBody, ItemId, name } from "../../schema/requests.ts";
import { agentCalling, ClaimId, defineTool, ITEM_OUTPUT, wrote } from "../tool.ts";

export const addComment = defineTool({
  name: "loopback_add_comment",
  description: "Add to an item's thread, such as the cause that you found. The reporter can read it.",
  effect: "adds",
  input: z.strictObject({ id: ItemId, author: name(), body: CommentBody, claim_id: ClaimId }),
  output: ITEM_OUTPUT,

  async run({ id, author, body, claim_id }, call) {
    return wrote(await comment(call.hub, id, body, agentCalling(call, author, claim_id)), `Commented on ${id}.`);
  },
});
