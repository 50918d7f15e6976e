import type { ReactNode } from "react";
import { counted } from "../lib/format.ts";

const [WIDTH, HEIGHT] = [112, 24];
/** Without a floor under the scale, a single report would stand as tall as an outage. */
const LEAST_PEAK = 4;

export function Sparkline({ counts, isAlarming }: { counts: number[]; isAlarming: boolean }): ReactNode {
  const peak = Math.max(LEAST_PEAK, ...counts);
  const step = WIDTH / counts.length;
  const bars = counts.map((count, place) =>
    count > 0 ? `M${(place + 0.5) * step} ${HEIGHT}v-${Math.max(2, Math.round((count / peak) * HEIGHT))}` : "",
  );
  const total = counts.reduce((sum, count) => sum + count, 0);
  return (
    <svg role="img" aria-label={`${counted(total, "occurrence")} in this period`} width={WIDTH} height={HEIGHT}>
      <path d={`M0 ${HEIGHT - 0.5}h${WIDTH}`} className="stroke-border" />
      <path
        d={bars.join("")}
        strokeWidth={step - 1}
        className={isAlarming ? "stroke-destructive/70" : "stroke-muted-foreground/55"}
      />
    </svg>
  );
}
