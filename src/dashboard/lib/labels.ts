import type { ItemType, Severity, Status } from "../../hub/schema/vocabulary.ts";

export const STATUSES: Record<Status, string> = {
  open: "Open",
  triaged: "Triaged",
  in_progress: "In progress",
  fixed: "Fixed",
  verified: "Verified",
  wontfix: "Won’t fix",
};

export const SEVERITIES: Record<Severity, string> = {
  p0: "P0 Critical",
  p1: "P1 High",
  p2: "P2 Medium",
  p3: "P3 Low",
};

export const TYPES: Record<ItemType, string> = { ui: "UI", backend: "Backend", usage: "Usage", ux: "UX" };

export function entriesOf<Key extends string>(labels: Record<Key, string>): [Key, string][] {
  return Object.entries(labels) as [Key, string][];
}
