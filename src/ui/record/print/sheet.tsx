import type { ReactNode } from "react";
import type { EntityDescription } from "../../../common/protocol/app.ts";
import type { SingleRecord } from "../../../common/protocol/records.ts";
import { byGroup, useApp } from "../../data/app.ts";
import { read } from "../../data/values.ts";
import { uiOf } from "../../field-types/index.ts";
import { typeIn } from "../../values/amounts.ts";
import { titleOf } from "../../values/title.ts";
import { PartsTable } from "../details.tsx";
import { RelatedRecords } from "../related/related.tsx";
import type { Contents, Item } from "./use-contents.ts";

interface Props {
  readonly entity: EntityDescription;
  readonly record: SingleRecord;
  readonly contents: Contents;
}

/** A record as a printed document: its parties, its other fields, its lines, and then its amounts of money. */
export function Sheet({ entity, record, contents }: Props): ReactNode {
  const app = useApp();
  const text = ({ field, owner }: Item): string =>
    app.formats.value(typeIn(field.type, owner, field.name), read(owner, field.name));
  const title = titleOf(app, entity, record);
  const items = contents.items.filter(contents.isOn);
  const tables = items.filter(({ field }) => field.type.kind === "parts");
  const plain = items.filter((item) => !tables.includes(item));
  const own = plain.filter(
    (item) => !item.through && !(item.field.type.kind === "sequence" && text(item) === title),
  );
  const about = (item: Item): Item[] => plain.filter(({ through }) => through === item.field);
  const parties = own.filter((item) => about(item).length > 0);
  const sums = tables.length > 0 ? own.filter(({ field }) => uiOf(field.type).layout.isAmount) : [];
  const facts = byGroup(
    own.filter((item) => !parties.includes(item) && !sums.includes(item)).map(({ field }) => field),
  ).flatMap(([, fields]) => own.filter(({ field }) => fields.includes(field)));

  return (
    <article className="sheet">
      <header>
        <div>
          <p className="sheet-kind">{entity.label}</p>
          <h1>{title}</h1>
        </div>
        {entity.workflow && <p className="sheet-state">{record.state}</p>}
      </header>
      {parties.length > 0 && (
        <dl className="sheet-parties">
          {parties.map((party) => (
            <div key={party.key}>
              <dt>{party.label}</dt>
              <dd>
                <strong>{text(party)}</strong>
              </dd>
              {about(party).map((item) => (
                <dd key={item.key} className="long-text">
                  {uiOf(item.field.type).layout.printedAs === "fact" && (
                    <span className="muted">{item.label} </span>
                  )}
                  {text(item)}
                </dd>
              ))}
            </div>
          ))}
        </dl>
      )}
      {facts.length > 0 && (
        <dl className="sheet-facts">
          {facts.map((item) => (
            <div key={item.key} data-kind={item.field.type.kind}>
              <dt>{item.label}</dt>
              <dd className="long-text">{text(item)}</dd>
            </div>
          ))}
        </dl>
      )}
      {tables.map(({ key, label, field, owner }) => (
        <section key={key}>
          {tables.length > 1 && <h2>{label}</h2>}
          <PartsTable field={field} owner={owner} path={field.name} view={owner._view} />
        </section>
      ))}
      {sums.length > 0 && (
        <dl className="sheet-sums">
          {sums.map((item) => (
            <div key={item.key}>
              <dt>{item.label}</dt>
              <dd className="number">{text(item)}</dd>
            </div>
          ))}
        </dl>
      )}
      {contents.lists.filter(contents.isOn).map(({ key, label, relation }) => (
        <section key={key}>
          <h2>{label}</h2>
          <RelatedRecords relation={relation} />
        </section>
      ))}
    </article>
  );
}
