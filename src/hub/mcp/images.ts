import { readFile } from "node:fs/promises";
import type { AttachmentView } from "../queue/attachments.ts";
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

/** The newest few of an item's pictures. */
export async function imagesOf(attachments: AttachmentView[]): Promise<Image[]> {
  const images: Image[] = [];
  for (const { mime, size, path } of attachments.toReversed()) {
    if (images.length === MOST_IMAGES) break;
    if (mime.startsWith("text/") || size > LARGEST_IMAGE) continue;
    // A file that has gone missing must not cost the agent the brief.
    const image = await readFile(path).then(asImage, () => undefined);
    if (image) images.unshift(image);
  }
  return images;
}
