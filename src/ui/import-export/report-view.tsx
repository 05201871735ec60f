import type { ReactNode } from "react";
import type { EntityDescription, FieldDescription } from "../../common/protocol/app.ts";
import type { ImportReport, PreviewedRow } from "../../common/protocol/transfer.ts";
import { Callout } from "../common/notice.tsx";
import { useApp } from "../data/app.ts";
import { t } from "../i18n/index.ts";
import { typeIn } from "../values/amounts.ts";
import { Value } from "../values/value.tsx";
import type { Matches } from "./use-import.ts";

export function Notes({ notes }: { notes: readonly string[] }): ReactNode {
  if (notes.length === 0) return null;
  return (
    <Callout tone="blue">
      {notes.map((note) => (
        <span key={note}>{note}</span>
      ))}
    </Callout>
  );
}

function ScrollableTable({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section className="import-table card" aria-label={label} tabIndex={0}>
      <table className="table">{children}</table>
    </section>
  );
}

export function Failures({ report: { failures, failureCount } }: { report: ImportReport }): ReactNode {
  const { formats } = useApp();
  const { transfer } = t;
  return (
    <>
      <Callout title={transfer.problems(failureCount, formats.count(failureCount))}>
        {transfer.mend}
        {failureCount > failures.length && ` ${transfer.firstOnly(formats.count(failures.length))}`}
      </Callout>
      <RowMessages label={transfer.problem} messages={failures} />
    </>
  );
}

export function Warnings({
  report: { warnings, warningCount, stored },
}: {
  report: ImportReport;
}): ReactNode {
  const { formats } = useApp();
  if (warningCount === 0 || stored) return null;
  return (
    <>
      <Callout tone="amber" title={t.warnings.counted(warningCount, formats.count(warningCount))}>
        {warningCount > warnings.length && t.transfer.firstOnly(formats.count(warnings.length))}
      </Callout>
      <RowMessages label={t.warnings.one} messages={warnings} />
    </>
  );
}

function RowMessages({ label, messages }: { label: string; messages: ImportReport["failures"] }): ReactNode {
  const { transfer } = t;
  return (
    <ScrollableTable label={label}>
      <thead>
        <tr>
          <th scope="col">{transfer.row}</th>
          <th scope="col">{transfer.column}</th>
          <th scope="col">{label}</th>
        </tr>
      </thead>
      <tbody>
        {messages.map(({ row, column, detail }) => (
          <tr key={`${row} ${column} ${detail}`}>
            <td className="number">{row}</td>
            <td>{column}</td>
            <td className="import-detail">{detail}</td>
          </tr>
        ))}
      </tbody>
    </ScrollableTable>
  );
}

/** The first rows as the dry run stored them, with what the app adds: numbers, formulas and the state. */
export function Preview(props: {
  entity: EntityDescription;
  report: ImportReport;
  matches: Matches;
}): ReactNode {
  const { entity, report, matches } = props;
  const { transfer } = t;
  const changes = (name: string): boolean => report.preview.some(({ before }) => name in before);
  const fields = entity.fields.filter(({ name, system, formula, type }) =>
    system
      ? name === "state"
      : matches.includes(name) || formula || type.kind === "sequence" || changes(name),
  );
  return (
    <ScrollableTable label={transfer.preview}>
      <thead>
        <tr>
          <th scope="col">{transfer.row}</th>
          <th scope="col">{transfer.outcome}</th>
          {fields.map(({ name, label }) => (
            <th key={name} scope="col">
              {label}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {report.preview.map((row) => (
          <tr key={row.row}>
            <td className="number muted">{row.row}</td>
            <td className="muted">{transfer.outcomes[row.outcome]}</td>
            {fields.map((field) => (
              <PreviewCell key={field.name} entity={entity} field={field} row={row} />
            ))}
          </tr>
        ))}
      </tbody>
    </ScrollableTable>
  );
}

function PreviewCell(props: {
  entity: EntityDescription;
  field: FieldDescription;
  row: PreviewedRow;
}): ReactNode {
  const { name, type, system } = props.field;
  const { record, before, typed } = props.row;
  const draw = (values: PreviewedRow["record"]): ReactNode => (
    <Value
      type={typeIn(type, values._currencies ? values : record, name)}
      value={values[name] ?? null}
      stateOf={system ? props.entity : undefined}
      unlinked
    />
  );
  const [isChanged, isRespelled] = [Object.hasOwn(before, name), Object.hasOwn(typed, name)];
  return (
    <td data-marked={isChanged || isRespelled || undefined}>
      {isChanged ? (
        <>
          <del className="muted">{draw(before)}</del> → <ins>{draw(record)}</ins>
        </>
      ) : (
        draw(record)
      )}
      {isRespelled && <div className="small import-typed">{t.transfer.typed(typed[name] ?? "")}</div>}
    </td>
  );
}

export function Calls({ report: { calls, stored } }: { report: ImportReport }): ReactNode {
  const { formats } = useApp();
  const { transfer } = t;
  if (calls.length === 0) return null;
  return (
    <Callout tone="amber" title={stored ? transfer.callsSetOff : transfer.callsToCome}>
      {calls.map(({ label, count, exact }) => (
        <span key={label}>
          {label}:{" "}
          {count === null
            ? transfer.callUncounted
            : exact
              ? formats.count(count)
              : transfer.upTo(formats.count(count))}
        </span>
      ))}
    </Callout>
  );
}
