import type { Cause, Frame, ReportedError, Thread } from "loopback-hub";
import type { EventThread, Exception, SentryEvent, StackFrame } from "./event.ts";

/** The exceptions that were really thrown, outermost first. `captureMessage` adds one only to carry its stack. */
export function thrownIn({ exception }: SentryEvent): Exception[] {
  const thrown = exception.filter(({ type, value, mechanism }) => type ?? (value && !mechanism.synthetic)).reverse();
  // Members of a group name their parent, and SDKs differ on where the root stands.
  const root = thrown.find(({ mechanism }) => mechanism.exception_id === 0 && mechanism.parent_id === undefined);
  return root ? [root, ...thrown.filter((other) => other !== root)] : thrown;
}

/** The frames that led to the event, the innermost first. An exception without a stack leaves it to a thread. */
export function failingFrames(event: SentryEvent): StackFrame[] {
  const exception = thrownIn(event)[0] ?? event.exception.at(-1);
  const candidates = [exception, failingThread(event), event];
  return candidates.find((holder) => holder?.stacktrace.frames.length)?.stacktrace.frames.toReversed() ?? [];
}

function failingThread(event: SentryEvent): EventThread | undefined {
  const [exception] = thrownIn(event);
  const id = exception?.thread_id ?? exception?.threadId;
  const threads = event.threads.filter((thread) => thread.stacktrace.frames.length > 0);
  return (
    threads.find((thread) => id !== undefined && thread.id === id) ??
    threads.find((thread) => thread.crashed) ??
    threads.find((thread) => thread.current) ??
    (threads.length === 1 ? threads[0] : undefined)
  );
}

export function errorOf(event: SentryEvent, message: string | undefined): ReportedError | undefined {
  const [outermost, ...causes] = thrownIn(event);
  const frames = failingFrames(event).map(toFrame);
  const failing = failingThread(event);
  // The failing thread leads, so that it survives any cut.
  const others = event.threads.filter((thread) => thread !== failing);
  const threads = (failing ? [failing, ...others] : others).map(toThread);

  if (!outermost) {
    // The hub groups by `frames`, and two messages logged by one function are two problems. So the stack is a thread.
    if (!failing && frames.length > 0) threads.unshift({ name: "logged from", frames });
    return threads.length > 0 ? { message, threads } : undefined;
  }
  return {
    ...toCause(outermost),
    frames: orNothing(frames),
    handled: isHandled(event),
    causes: orNothing(causes.map(toCause)),
    threads: orNothing(threads),
  };
}

export function isHandled(event: SentryEvent): boolean | undefined {
  const said = thrownIn(event).flatMap(({ mechanism }) => mechanism.handled ?? []);
  if (event.tags.handled) said.push(event.tags.handled !== "no");
  return said.length > 0 ? said.every(Boolean) : undefined;
}

function toCause({ type, value, stacktrace }: Exception): Cause {
  return { type, message: value, frames: orNothing(stacktrace.frames.toReversed().map(toFrame)) };
}

/** Android's numbers for what a thread is doing with a lock. */
const LOCK_VERBS = new Map([
  [1, "holds"],
  [2, "waits on"],
  [4, "sleeps on"],
  [8, "is blocked on"],
]);

function toThread({ id, name, state, crashed, stacktrace, held_locks, heldLocks }: EventThread): Thread {
  // Who holds the lock that the main thread wants is usually the whole story of an ANR.
  const locks = Object.values(held_locks ?? heldLocks ?? {}).map(({ type = 1, class_name, address, thread_id }) =>
    [LOCK_VERBS.get(type), class_name, address, thread_id && `held by thread ${thread_id}`].filter(Boolean).join(" "),
  );
  return {
    name: name && id ? `${name} (${id})` : (name ?? id),
    state: [state, ...locks].filter(Boolean).join("; ") || undefined,
    crashed,
    frames: orNothing(stacktrace.frames.toReversed().map(toFrame)),
  };
}

export function toFrame(frame: StackFrame): Frame {
  const line = frame.lineno ?? frame.lineNo;
  const name = frame.function === "?" ? undefined : frame.function;
  return {
    file: frame.filename ?? frame.abs_path ?? frame.absPath,
    // Runtimes write 0 or a negative number for a line that they do not know.
    line: line && line > 0 ? line : undefined,
    column: (frame.colno ?? frame.colNo) || undefined,
    function: name ?? frame.symbol ?? frame.instruction_addr ?? frame.instructionAddr,
    module: frame.module ?? imageName(frame.package),
    in_app: frame.in_app ?? frame.inApp,
    context: orNothing(frame.context ?? sourceAround(frame)),
  };
}

/** An image's path holds an id that differs on every device, and an assembly's name holds its version. */
function imageName(image: string | undefined): string | undefined {
  return image?.split(/[\\/]/).at(-1)?.split(", Version=")[0];
}

function sourceAround({ lineno, pre_context = [], context_line, post_context = [] }: StackFrame): [number, string][] {
  if (!lineno || context_line === undefined) return [];
  const first = lineno - pre_context.length;
  return [...pre_context, context_line, ...post_context].map((source, index) => [first + index, source]);
}

export function orNothing<Member>(members: Member[]): Member[] | undefined {
  return members.length > 0 ? members : undefined;
}
