import * as z from "zod";
import { editItem } from "../../queue/edit.ts";
import { Edit, ItemId, name } from "../../schema/requests.ts";
import { agentCalling, ClaimId, defineTool, ITEM_OUTPUT, wrote } from "../tool.ts";

export const updateFeedback = defineTool({
  name: "loopback_update_feedback",
  description: "Correct an item's fields, or merge it into another item. The old values stay in its history.",
  effect: "sets",
  input: z.strictObject({
    id: ItemId,
    ...Edit.shape,
    duplicate_of: Edit.shape.duplicate_of.describe('The item to merge this one into; "" undoes the merge'),
    author: name().optional(),
    claim_id: ClaimId,
  }),
  output: ITEM_OUTPUT,

  async run({ id, author, claim_id, ...edit }, call) {
    const item = await editItem(call.hub, id, edit, {
      ...agentCalling(call, author, claim_id),
      name: author ?? "human",
    });
    const merged = edit.duplicate_of && item.duplicate_of;
    return wrote(item, merged ? `Merged ${id} into ${merged}.` : `Updated ${id}.`);
  },
});
