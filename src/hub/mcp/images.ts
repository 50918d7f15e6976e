import type { Hub } from "../hub.ts";
import type { ItemDetails } from "../queue/details.ts";
import { attachmentsOf } from "../store/attachments.ts";
import { duplicatesOf } from "../store/items.ts";
import type { Image } from "./tool.ts";

const MOST_IMAGES = 3;
/** Model APIs refuse an image of over 5 MB once it is encoded. */
const LARGEST_IMAGE = 3_750_000;

/** A model API fails the whole turn on bytes that are not the image they claim to be, so the bytes decide the type. */
const SIGNATURES: [mimeType: string, opening: RegExp][] = [
  ["image/png", /^89504e47/],
  ["image/jpeg", /^ffd8ff/],
  ["image/gif", /^47494638/],
  ["image/webp", /^52494646.{8}57454250/],
];

export function asImage(bytes: Buffer): Image | undefined {
  const [mimeType] = SIGNATURES.find(([, opening]) => opening.test(bytes.toString("hex", 0, 12))) ?? [];
  return mimeType && bytes.length <= LARGEST_IMAGE ? { mimeType, data: bytes.toString("base64") } : undefined;
}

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
