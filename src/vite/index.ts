import { existsSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";

export interface LoopbackOptions {
  /** The project that reports are filed under. */
  project: string;
  /** The hub's address, as the browser reaches it. Defaults to `http://127.0.0.1:7077`. */
  endpoint?: string;
  /** What source paths are relative to. Defaults to the git repository around Vite's root, or else that root. */
  root?: string;
  /** Defaults to the system's scheme. */
  theme?: "light" | "dark";
  /** The launcher's corner. Defaults to the right. */
  position?: "left" | "right";
}

interface ScriptTag {
  tag: "script";
  attrs: Record<string, string | boolean | undefined>;
  injectTo: "head-prepend";
}

/** The part of Vite's `Plugin` that this one uses, spelled out so that the package needs no Vite of its own. */
export interface LoopbackPlugin {
  name: string;
  apply: "serve";
  configResolved(config: { root: string }): void;
  transformIndexHtml(): ScriptTag[];
}

function repositoryAround(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : repositoryAround(dirname(folder));
}

const withSlashes = (path: string): string => path.replaceAll("\\", "/");

/**
 * Adds the widget to every page that the dev server serves. A production build is left untouched.
 *
 * @example
 * export default defineConfig({ plugins: [react(), loopback({ project: "shop" })] });
 */
export function loopback(options: LoopbackOptions): LoopbackPlugin {
  if (!options?.project?.trim())
    throw new TypeError('The Loopback plugin needs a project: loopback({ project: "shop" }).');
  const endpoint = (options.endpoint ?? "http://127.0.0.1:7077").replace(/\/+$/, "");
  let appRoot = process.cwd();

  return {
    name: "loopback",
    apply: "serve",
    configResolved(config: { root: string }): void {
      appRoot = resolve(config.root);
    },
    transformIndexHtml(): ScriptTag[] {
      const root = options.root ? resolve(appRoot, options.root) : (repositoryAround(appRoot) ?? appRoot);
      const attrs = {
        src: `${endpoint}/widget.js`,
        // Deferred scripts and modules run in order, so the widget is recording before the app starts.
        defer: true,
        // Or the browser hides errors that pass through the widget's wrappers from the app's own handlers.
        crossorigin: "anonymous",
        "data-project": options.project,
        "data-root": withSlashes(root),
        "data-app-dir": withSlashes(relative(root, appRoot)),
        "data-work-dir": withSlashes(relative(root, process.cwd())) || ".",
        "data-theme": options.theme,
        "data-position": options.position,
      };
      return [{ tag: "script", attrs, injectTo: "head-prepend" }];
    },
  };
}

export default loopback;
