import { Tooltip, UnstyledButton } from "@mantine/core";
import { type Icon, IconHelpCircle, IconLock } from "@tabler/icons-react";
import { Fragment, type ReactNode } from "react";
import type { EntityDescription, FieldDescription } from "../../common/protocol/app.ts";
import type { FieldType } from "../../common/protocol/field-type.ts";
import type { RecordView, SingleRecord } from "../../common/protocol/records.ts";
import { byGroup, ownFields, useApp } from "../data/app.ts";
import { isEmpty, read, recordsOf, type Values } from "../data/values.ts";
import { uiOf } from "../field-types/index.ts";
import { t } from "../i18n/index.ts";
import { typeIn } from "../values/amounts.ts";
import { Value } from "../values/value.tsx";
import { Previews } from "./previews.tsx";
import { isInHeading, previewedFiles, shownFields, withFrozenTitles } from "./shown.ts";
import "../list/list.css";

const LONG_LINE = 24;

function spanOf(type: FieldType, value: unknown): "row" | "two" | undefined {
  if (typeof value !== "string") return undefined;
  if (type.kind === "long text" && value.length > 2 * LONG_LINE) return "row";
  return value.length > LONG_LINE ? "two" : undefined;
}

/** The record's fields by group, then its parts, then its images and PDFs. */
export function Details({
  entity,
  record,
  previews = true,
}: {
  entity: EntityDescription;
  record: SingleRecord;
  previews?: boolean;
}): ReactNode {
  const app = useApp();
  const shown = shownFields(entity, record, record._view?.hidden);
  const plain = shown.filter((field) => field.type.kind !== "parts" && !isInHeading(entity, field));
  const files = previews ? previewedFiles(app, entity, record, record._view) : [];
  return (
    <>
      {plain.length > 0 && (
        <div>
          {byGroup(plain).map(([group, fields]) => (
            <section key={group} className="detail-group">
              <h2>{group ?? t.record.details}</h2>
              <dl className="details">
                {fields.map(({ name, label, help, type }) => (
                  <div key={name} data-span={spanOf(type, read(record, name))}>
                    <dt className="row">
                      {label}
                      {help && <Hint text={help} icon={IconHelpCircle} />}
                      {record._view?.frozen.includes(name) && <Hint text={t.record.frozen} icon={IconLock} />}
                    </dt>
                    <dd>
                      <Value type={typeIn(type, record, name)} value={read(record, name)} />
                    </dd>
                  </div>
                ))}
              </dl>
            </section>
          ))}
        </div>
      )}
      {shown
        .filter(({ type }) => type.kind === "parts")
        .map((field) => (
          <section key={field.name} className="stack">
            <h2>{field.label}</h2>
            {field.help && <p className="muted small">{field.help}</p>}
            <PartsTable field={field} owner={record} path={field.name} view={record._view} />
          </section>
        ))}
      {files.length > 0 && (
        <section className="stack unprinted">
          <h2>{t.previews.title}</h2>
          <Previews entity={entity.name} id={record.id} files={files} />
        </section>
      )}
    </>
  );
}

function Hint({ text, icon: Glyph }: { text: string; icon: Icon }): ReactNode {
  return (
    <Tooltip label={text} multiline maw={280} events={{ hover: true, focus: true, touch: true }}>
      <UnstyledButton className="help" aria-label={text}>
        <Glyph size={13} />
      </UnstyledButton>
    </Tooltip>
  );
}

export function PartsTable(props: {
  field: FieldDescription;
  owner: Values;
  path: string;
  view: RecordView | undefined;
}): ReactNode {
  const { field, owner, path, view } = props;
  const app = useApp();
  const entity = app.entity("entity" in field.type ? field.type.entity : null);
  const parts = recordsOf(read(owner, field.name));
  if (!entity || parts.length === 0) return <p className="muted">{t.common.none}</p>;

  const rows = parts.map((part) => withFrozenTitles(app, entity, part));
  const cell = (index: number, name: string): unknown =>
    view?.parts[`${path}.${index}`]?.hidden.includes(name) ? undefined : read(rows[index], name);
  const present = ownFields(entity).filter(({ name }) =>
    rows.some((_, index) => cell(index, name) !== undefined),
  );
  const columns = present.filter(({ type }) => type.kind !== "parts");
  const nested = present.filter(({ type }) => type.kind === "parts");
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll a wide table
    <div className="card table-card" tabIndex={0}>
      <table className="table parts-table" aria-label={field.label}>
        <thead>
          <tr>
            {columns.map(({ name, label, type }) => (
              <th key={name} scope="col" data-numeric={uiOf(type).column.numeric || undefined}>
                {label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <Fragment key={String(row.id)}>
              <tr>
                {columns.map(({ name, label, type }, position) => (
                  <td
                    key={name}
                    data-kind={type.kind}
                    data-numeric={uiOf(type).column.numeric || undefined}
                    data-empty={isEmpty(cell(index, name)) || undefined}
                    data-label={
                      position > 0 && (uiOf(type).column.numeric || uiOf(type).layout.needsLabel)
                        ? label
                        : undefined
                    }
                  >
                    <Value type={typeIn(type, row, name)} value={cell(index, name)} />
                  </td>
                ))}
              </tr>
              {nested
                .filter(({ name }) => !isEmpty(cell(index, name)))
                .map((inner) => (
                  <tr key={inner.name} className="nested-parts">
                    <td colSpan={columns.length}>
                      <PartsTable
                        field={inner}
                        owner={row}
                        path={`${path}.${index}.${inner.name}`}
                        view={view}
                      />
                    </td>
                  </tr>
                ))}
            </Fragment>
          ))}
        </tbody>
      </table>
    </div>
  );
}
