import pg from "pg";
import { SECOND } from "../../time.ts";
import { clientSettings } from "./connection.ts";

export const CHANNEL = "loopback_hub";

/** Calls `onCommit` whenever any hub commits a write. It reconnects by itself. Returns the way to stop. */
export function listen(url: string, onCommit: () => void): () => Promise<void> {
  let client: pg.Client;
  let retry: NodeJS.Timeout | undefined;
  let isStopped = false;

  function connect(): void {
    const own = new pg.Client(clientSettings(url));
    client = own;
    retry = undefined;
    const lost = (): void => {
      if (isStopped || retry || client !== own) return;
      retry = setTimeout(connect, SECOND);
      own.end().catch(() => {});
    };
    own.on("notification", onCommit).on("error", lost).on("end", lost);
    // Whatever was committed while nobody listened counts as news too.
    own
      .connect()
      .then(() => own.query(`listen ${CHANNEL}`))
      .then(onCommit, lost);
  }

  connect();
  return async () => {
    isStopped = true;
    clearTimeout(retry);
    if (!retry) await client.end().catch(() => {});
  };
}
