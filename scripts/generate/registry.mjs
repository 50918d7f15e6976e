// The shadcn registry's index. It names files by path, and the build puts their contents into dist/registry/.
import { readFileSync } from "node:fs";

const TOKENS = "src/theme/tokens.css";

/** The variables of the first rule whose selector matches. */
function variablesOf(css, selector) {
  const rules = [...css.replace(/\/\*.*?\*\//gs, "").matchAll(/([^{}]+)\{([^{}]*)\}/g)];
  const [, , body = ""] = rules.find(([, selectors]) => selector.test(selectors.trim())) ?? [];
  const variables = [...body.matchAll(/--([\w-]+):\s*([^;]+);/g)].map(([, name, value]) => [name, value]);
  if (variables.length === 0) throw new Error(`${TOKENS} has no variables under ${selector}.`);
  return Object.fromEntries(variables);
}

const file = (path, target) => ({ path, type: "registry:file", target: `~/${target}` });

export function registryIndex() {
  const { name, homepage = "" } = JSON.parse(readFileSync("package.json", "utf8"));
  const css = readFileSync(TOKENS, "utf8");
  const items = [
    {
      name: "loopback-theme",
      type: "registry:theme",
      title: "Loopback theme",
      description: "The colours of the dashboard and the widget, light and dark, with one for each status.",
      cssVars: { light: variablesOf(css, /^:root,/), dark: variablesOf(css, /\.dark\b/) },
    },
    {
      name: "loopback-recipes",
      type: "registry:item",
      title: "Loopback recipes",
      description: "Buttons, cards, fields, tables and status badges in plain CSS, with the variables that they read.",
      files: [file(TOKENS, "styles/loopback-tokens.css"), file("src/theme/recipes.css", "styles/loopback-recipes.css")],
      docs: "Load styles/loopback-recipes.css. Load styles/loopback-tokens.css too, unless you added loopback-theme.",
    },
    {
      name: "loopback-widget",
      type: "registry:item",
      title: "Loopback widget",
      description: "Pin a report on any element of a running app. One file, served by the app itself.",
      files: [file("dist/widget/standalone.js", "public/loopback-widget.js")],
      docs: 'In development, add <script src="/loopback-widget.js" data-project="your-project" defer></script> and run `loopback-hub serve`. Set data-endpoint if the hub has another address.',
    },
  ];
  return { $schema: "https://ui.shadcn.com/schema/registry.json", name, homepage, items };
}
