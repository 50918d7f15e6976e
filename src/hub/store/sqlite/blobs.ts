import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { NotFound, Unavailable } from "../../errors.ts";
import type { BlobName, Blobs } from "../blobs.ts";

/** The bytes of attachments, at `<root>/<item id>/<file>`. */
export class BlobFolder implements Blobs {
  fault: string | undefined;
  readonly #root: string;

  constructor(root: string) {
    this.#root = root;
  }

  path({ item_id, file }: BlobName): string {
    return join(this.#folder(item_id), basename(file));
  }

  async write(blob: BlobName, bytes: Uint8Array): Promise<void> {
    const path = this.path(blob);
    try {
      await mkdir(dirname(path), { recursive: true, mode: 0o700 });
      await writeFile(path, bytes, { mode: 0o600, flush: true });
      this.fault = undefined;
    } catch (cause) {
      await rm(path, { force: true }).catch(() => {});
      this.fault = `Attachments cannot be written (${(cause as NodeJS.ErrnoException).code}). Check that the disk is not full.`;
      throw new Unavailable(`${this.fault} The file was not stored.`, { cause });
    }
  }

  read(blob: BlobName): Promise<Buffer> {
    return readFile(this.path(blob)).catch((cause: NodeJS.ErrnoException) => {
      if (cause.code !== "ENOENT") throw cause;
      throw new NotFound("This attachment's file is missing from the blobs folder beside the database.");
    });
  }

  remove(blob: BlobName): Promise<void> {
    return rm(this.path(blob), { force: true });
  }

  removeAll(itemId: string): Promise<void> {
    return rm(this.#folder(itemId), { force: true, recursive: true });
  }

  #folder(itemId: string): string {
    // Ids also come from imported files, so none is trusted to be a plain name.
    return join(this.#root, itemId.replace(/[^\w-]/g, "_") || "_");
  }
}
