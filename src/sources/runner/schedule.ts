import { createTask, validate } from "node-cron";

export function isSchedule(expression: string): boolean {
  return validate(expression);
}

function nextRuns(expression: string, count: number): number[] {
  const task = createTask(expression, () => {});
  const runs = task.getNextRuns(count).map((run) => run.getTime());
  task.destroy();
  return runs;
}

/** A back-off ends between two runs, and the poll waits for the second. */
export function firstRunFrom(expression: string, earliest: number): number {
  return nextRuns(expression, earliest > Date.now() ? 61 : 1).find((run) => run >= earliest) ?? earliest;
}

export function longestGap(expression: string): number {
  const runs = nextRuns(expression, 30);
  return Math.max(...runs.map((run, place) => run - (runs[place - 1] ?? run)));
}
