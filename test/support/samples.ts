/** A one-pixel PNG. */
export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);

/** A report of an exception, as an app's error handler would send it. */
export function crash(fields = {}, { message = "card is undefined", name = "pay" } = {}) {
  const frames = [{ file: "src/cart.js", line: 18, function: name, in_app: true }];
  return { error: { type: "TypeError", message, frames }, ...fields };
}

export const bytesOf = (value) => Buffer.byteLength(typeof value === "string" ? value : JSON.stringify(value));

export const times = (count, make) => Array.from({ length: count }, (_, place) => make(place));
