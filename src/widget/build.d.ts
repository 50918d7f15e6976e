// What scripts/build/widget.mjs supplies.

/** The package's version. */
declare const WIDGET_VERSION: string;

/** A style sheet is imported as its minified text. */
declare module "*.css" {
  const text: string;
  export default text;
}
