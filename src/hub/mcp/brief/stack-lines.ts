import type { Cause, Frame, ReportedError } from "../../schema/report.ts";

export function frameLines({ file, line, column, function: name, module, in_app, context = [] }: Frame): string[] {
  const position = [file, line, line === undefined ? undefined : column].filter((part) => part !== undefined).join(":");
  const place = [module !== undefined && !name?.includes(module) && module, position].filter(Boolean).join(", ");
  const source = context.map(([number, text]) => `    ${number === line ? ">" : " "} ${number}  ${text}`);
  return [`  at ${name ?? "?"}${place ? ` (${place})` : ""}${in_app === false ? " [library]" : ""}`, ...source];
}

function causeLines({ type, message, stack, frames = [] }: Cause, lead: string): string[] {
  const headline = lead + [type, message].filter(Boolean).join(": ");
  return [headline, ...(frames.length > 0 ? frames.flatMap(frameLines) : stack && stack !== message ? [stack] : [])];
}

export function errorLines(error: ReportedError): string[] {
  return [...causeLines(error, ""), ...(error.causes ?? []).flatMap((cause) => causeLines(cause, "Caused by "))];
}
