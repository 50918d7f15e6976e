import type { Attachment } from "./tables.ts";

export type BlobName = Pick<Attachment, "item_id" | "file">;

/** The bytes of attachments. */
export interface Blobs {
  /** Why the last file could not be stored, until one can be again. */
  readonly fault: string | undefined;
  /** Where a program on this machine can read it, if it is a file. */
  path(blob: BlobName): string | undefined;
  /** Resolves once the bytes are durable. */
  write(blob: BlobName, bytes: Uint8Array): Promise<void>;
  read(blob: BlobName): Promise<Buffer>;
  remove(blob: BlobName): Promise<void>;
  removeAll(itemId: string): Promise<void>;
}
