import type { Hub } from "../hub.ts";
import type { Image } from "../image.ts";
import { asImage, LARGEST_IMAGE } from "../image.ts";
import type { ItemDetails } from "../queue/details.ts";
import { attachmentsOf } from "../store/attachments.ts";
import { duplicatesOf } from "../store/items.ts";

const MOST_IMAGES = 3;

/** The newest few pictures on an item and its duplicates. */
export async function imagesOf({ db, blobs }: Hub, { id, attachments }: ItemDetails): Promise<Image[]> {
  if (attachments.length === 0) return [];
  const stored = await db.read(async (tx) =>
    attachmentsOf(tx, [id, ...(await duplicatesOf(tx, id)).map((item) => item.id)]),
  );
  const images: Image[] = [];
  for (const attachment of stored.reverse()) {
    if (images.length === MOST_IMAGES) break;
    if (attachment.mime.startsWith("text/") || attachment.size > LARGEST_IMAGE) continue;
    // A file that has gone missing must not cost the agent the brief.
    const image = await blobs.read(attachment).then(asImage, () => undefined);
    if (image) images.unshift(image);
  }
  return images;
}
