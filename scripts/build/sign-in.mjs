// The sign-in page is plain HTML from the hub, so only its style is built.
import { build } from "esbuild";

await build({ entryPoints: ["src/theme/sign-in.css"], outfile: "dist/sign-in/style.css", bundle: true, minify: true });
