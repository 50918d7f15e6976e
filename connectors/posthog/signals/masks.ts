const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/gi;

/** `/orders/8841/items` becomes `/orders/:id/items`. Words with a digit or two, such as `v2` and `oauth2`, stay. */
export function templatePath(path: string): string {
  const isId = (segment: string): boolean =>
    /^\d+$|\d{3}|@|%40/.test(segment) ||
    (/\d/.test(segment) && /^(?:[a-z]+_)?[a-z\d]{12,}$|^[\da-f-]{8,}$/i.test(segment));
  const segments = path.split("/").map((segment) => (isId(segment) ? ":id" : segment));
  return segments.join("/").replace(/(?<=.)\/$/, "");
}

/** Text with its ids, times and numbers replaced, so that two instances of one message compare equal. */
export function maskVariables(text: string): string {
  return text
    .slice(0, 1000)
    .replace(UUID, "0")
    .replace(/\w+/g, (word) => (/\d/.test(word) ? "#" : word))
    .replace(/#(?:[.,:+-]#)+/g, "#")
    .replace(/\s+/g, " ")
    .trim();
}
