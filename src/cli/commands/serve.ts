import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { isLoopback } from "../../hub/http/origins.ts";
import { plural } from "../../hub/text.ts";
import { VERSION } from "../../hub/version.ts";
import { type AskingFlags, askingOf } from "../asking/settings.ts";
import { loadSources } from "../config/sources.ts";
import { configOf, databaseOf, stopSignal, withHub } from "../context.ts";
import { createLog } from "../log.ts";
import { table, tell } from "../output.ts";
import { startHub } from "../start-hub.ts";

export async function serve(flags: AskingFlags): Promise<void> {
  const { host, port } = flags;
  const asking = await askingOf(flags);
  const config = configOf(flags, true);
  const sources = await loadSources(config);
  const chosenToken = process.env.LOOPBACK_TOKEN?.trim();
  const token = isLoopback(host) ? undefined : chosenToken || randomBytes(24).toString("hex");
  const { signal } = stopSignal();

  await withHub(
    flags,
    async (hub) => {
      const log = createLog(hub.redactor);
      // A connector's stray promise must not take the queue down.
      process.on("unhandledRejection", (err) => log.error({ err }, "A promise failed with nobody waiting for it"));
      const running = await startHub(hub, { config, sources, host, port, token, log, asking });
      running.schedule();

      const signIn = token ? `?token=${chosenToken ? "<LOOPBACK_TOKEN>" : token}` : "";
      tell(`Loopback Hub ${VERSION} is listening on ${running.url}`);
      tell(
        table([
          ["Queue", `${running.url}/queue${signIn}`],
          ["Reports", `POST ${running.url}/ingest`],
          ["MCP", `${running.url}/mcp`],
          ["Database", databaseOf(flags)],
          [
            "Polling",
            sources.length > 0 ? plural(sources.length, "source") : "nothing yet: run `loopback-hub sources add`",
          ],
        ]),
      );
      if (token) tell(`It is open to the network on ${host}, so all but reports and pins needs the token.`);

      if (!signal.aborted) await once(signal, "abort");
      await running.stop();
    },
    config,
  );
}
