import { isHarmlessValue, isSecretName } from "./names.ts";
import { REDACTED } from "./placeholder.ts";

const LABELS = new Map(Object.entries({ value: ["name", "key"], Value: ["Name", "Key"], second: ["first"] }));

type Rewrite = (text: string) => string;

interface Key {
  spelling: string;
  secret: boolean;
}

/** Reports repeat the same few keys. Senders choose them, so the memory is bounded. */
const REMEMBERED_KEYS = 2000;
const LONGEST_REMEMBERED_KEY = 100;
const SINGLE_WORD = /^[\w.[\]-]+$/;

const namesSecret = (name: unknown): name is string =>
  typeof name === "string" && isSecretName(name) && SINGLE_WORD.test(name);

/** Returns a function that copies a JSON value, with every string rewritten and secret-named values hidden. */
export function createCopier(redactText: Rewrite, redactKey: Rewrite): (value: unknown) => unknown {
  const known = new Map<string, Key>();

  function readKey(name: string): Key {
    let key = known.get(name);
    if (key) return key;
    key = { spelling: redactKey(name), secret: isSecretName(name) };
    if (known.size >= REMEMBERED_KEYS) known.clear();
    if (name.length <= LONGEST_REMEMBERED_KEY) known.set(name, key);
    return key;
  }

  /** `secret` is the secret name that the value lies under, at any depth. */
  function copy(value: unknown, secret?: string, parent?: string): unknown {
    if (typeof value === "string") {
      if (secret === undefined) return redactText(value);
      return isHarmlessValue(secret, value) ? value : REDACTED;
    }
    if (typeof value === "number" || typeof value === "bigint") return secret === undefined ? value : REDACTED;
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return copyList(value, secret, parent);
    return value instanceof Date ? new Date(value) : copyFields(value as Record<string, unknown>, secret);
  }

  function copyList(list: unknown[], secret?: string, parent?: string): unknown[] {
    // Two log lines or repro steps are a field's own list, and must not pass for a name and its value.
    const holdsPairs = parent === undefined ? list.length === 2 : /headers?$/i.test(parent);
    return list.map((entry, index) => {
      const previous = list[index - 1];
      const isValue = (holdsPairs && index % 2 === 1) || (typeof previous === "string" && previous.startsWith("--"));
      return copy(entry, secret ?? (isValue && namesSecret(previous) ? previous : undefined));
    });
  }

  function copyFields(fields: Record<string, unknown>, secret?: string): Record<string, unknown> {
    const result: Record<string, unknown> = {};
    let twins = 1;
    for (const name of Object.keys(fields)) {
      const key = readKey(name);
      // HAR files, Kubernetes and Sentry's tags all write `{ name or key, value }`, .NET `{ Key, Value }` and Kotlin `{ first, second }`.
      const label = LABELS.get(name)
        ?.map((other) => fields[other])
        .find(namesSecret);
      const value = copy(fields[name], secret ?? (key.secret ? name : label), name);
      if (name === "__proto__") {
        Object.defineProperty(result, name, { value, enumerable: true, writable: true, configurable: true });
      } else if (key.spelling !== name && Object.hasOwn(result, key.spelling)) {
        // Keys that differed only in their secrets would overwrite each other.
        result[`${key.spelling} (${++twins})`] = value;
      } else {
        result[key.spelling] = value;
      }
    }
    return result;
  }

  return (value) => copy(value);
}
