import { VisuallyHidden } from "@mantine/core";
import { IconArrowRight } from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { EntityDescription, FieldDescription } from "../../common/protocol/app.ts";
import type { Change } from "../../common/protocol/records.ts";
import { fieldOf, ownFields, useApp } from "../data/app.ts";
import { isEmpty, isSame, read, recordsOf, type Values } from "../data/values.ts";
import { t } from "../i18n/index.ts";
import { currencyIn, inCurrency } from "../values/amounts.ts";
import { titleOf } from "../values/title.ts";
import { Value } from "../values/value.tsx";
import "./changes.css";

interface Difference {
  readonly from: unknown;
  readonly to: unknown;
  readonly currencies?: Change["currencies"];
}

/** Of one field, between two versions of a record or a part. */
export function differenceOf(
  name: string,
  before: Values | undefined,
  after: Values | undefined,
): Difference {
  const currencies = { from: currencyIn(before, name), to: currencyIn(after, name) };
  return { from: read(before, name), to: read(after, name), currencies };
}

/** What changed in a record or a part, field by field, the state first. */
export function Changes({
  entity,
  changes,
}: {
  entity: EntityDescription;
  changes: ReadonlyMap<string, Difference>;
}): ReactNode {
  const state = entity.workflow && fieldOf(entity, "state");
  const items = [...(state ? [state] : []), ...ownFields(entity)].flatMap((field) => {
    const change = changes.get(field.name);
    if (!change || (isEmpty(change.from) && isEmpty(change.to))) return [];
    if (field.type.kind === "parts") return <PartChanges key={field.name} field={field} change={change} />;
    const stateOf = field === state ? entity : undefined;
    return (
      <li key={field.name}>
        {!stateOf && <span className="muted">{field.label}: </span>}
        {!isEmpty(change.from) && (
          <>
            <span className={stateOf ? undefined : "before"}>
              <Value
                type={inCurrency(field.type, change.currencies?.from)}
                value={change.from}
                stateOf={stateOf}
                unlinked
              />
            </span>
            <IconArrowRight size={12} className="muted" aria-hidden />
            <VisuallyHidden> {t.history.becomes} </VisuallyHidden>
          </>
        )}
        <Value
          type={inCurrency(field.type, change.currencies?.to)}
          value={change.to}
          stateOf={stateOf}
          unlinked
        />
      </li>
    );
  });
  return items.length > 0 && <ul className="plain-list changes">{items}</ul>;
}

function PartChanges({ field, change }: { field: FieldDescription; change: Difference }): ReactNode {
  const app = useApp();
  const entity = app.entity("entity" in field.type ? field.type.entity : null);
  if (!entity) return null;
  const byId = (parts: unknown): Map<string, Values> =>
    new Map(recordsOf(parts).map((part) => [String(part.id), part]));
  const [before, after] = [byId(change.from), byId(change.to)];

  return [...new Map([...before, ...after])].map(([id, part]) => {
    const [from, to] = [before.get(id), after.get(id)];
    const differences = ownFields(entity)
      .map(({ name }) => [name, differenceOf(name, from, to)] as const)
      .filter(([, values]) => !isSame(values.from, values.to));
    if (from && to && differences.length === 0) return null;
    const verb = from && to ? t.history.changed : to ? t.history.added : t.history.removed;
    const values = differences
      .filter(([name]) => name !== entity.title)
      .map(([name]) => [name, differenceOf(name, undefined, part)] as const);
    return (
      <li key={id}>
        <span className="muted">{verb(entity.label, titleOf(app, entity, part))}</span>
        <Changes entity={entity} changes={new Map<string, Difference>(from && to ? differences : values)} />
      </li>
    );
  });
}
