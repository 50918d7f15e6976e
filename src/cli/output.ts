import { oneLine, visible } from "../hub/text.ts";

/** Prints a command's result as JSON or as text. Neither form lets reported text steer the terminal. */
export function print({ json }: { json?: boolean }, data: unknown, asText: () => string): void {
  process.stdout.write(`${json ? inertJson(data) : visible(asText())}\n`);
}

/** For what is not the command's result. */
export function tell(message: string): void {
  process.stderr.write(`${visible(message)}\n`);
}

/** JSON leaves the C1 controls unescaped, and some terminals obey them. */
function inertJson(data: unknown): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(data, null, 2).replace(/[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g, escaped);
}

/** The last column is not padded, so it may hold text of any width. */
export function table(rows: unknown[][]): string {
  const cells = rows.map((row) => row.map((cell) => oneLine(String(cell ?? ""))));
  const width = (column: number): number => Math.max(...cells.map((row) => row[column]?.length ?? 0));
  const widths = (cells[0] ?? []).map((_, column) => width(column));
  return cells
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(column < row.length - 1 ? (widths[column] ?? 0) : 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
