import { createTask, validate } from "node-cron";

export function isSchedule(expression: string): boolean {
  return validate(expression);
}

export function nextRuns(expression: string, count: number): number[] {
  const task = createTask(expression, () => {});
  const runs = task.getNextRuns(count).map((run) => run.getTime());
  task.destroy();
  return runs;
}

export function longestGap(expression: string): number {
  const runs = nextRuns(expression, 30);
  return Math.max(...runs.map((run, place) => run - (runs[place - 1] ?? run)));
}
