/** Statements come in only these sizes, so that few need preparing and none nears an engine's limit on parameters. */
const SIZES = [128, 64, 32, 16, 8, 4, 2, 1];

/** Splits rows or keys between statements. */
export function* inStatements<T>(values: T[]): Generator<T[]> {
  let start = 0;
  for (const size of SIZES)
    for (; values.length - start >= size; start += size) yield values.slice(start, start + size);
}
