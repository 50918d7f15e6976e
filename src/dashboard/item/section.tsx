import type { ReactNode } from "react";

export function Section(props: { title: string; action?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <section aria-label={props.title}>
      <div className="mb-1.5 flex min-h-7 items-center justify-between gap-2">
        <h2 className="font-semibold">{props.title}</h2>
        {props.action}
      </div>
      {props.children}
    </section>
  );
}

export type Fact = [name: string, value: ReactNode];

/** Names beside their values. One that has no value is left out, and so is a list that has none. */
export function FactList({ title, facts }: { title: string; facts: Fact[] }): ReactNode {
  const known = facts.filter(([, value]) => value);
  if (known.length === 0) return null;
  return (
    <Section title={title}>
      <dl className="grid grid-cols-[6rem_minmax(0,1fr)] gap-x-3 gap-y-1.5 wrap-anywhere">
        {known.map(([name, value]) => (
          <div key={name} className="contents">
            <dt className="text-muted-foreground">{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </Section>
  );
}
