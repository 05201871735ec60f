import { ActionIcon, Button, Input } from "@mantine/core";
import { IconPlus, IconTrash } from "@tabler/icons-react";
import { type ReactNode, useRef } from "react";
import { flushSync } from "react-dom";
import type { FieldKind } from "../../protocol/field-type.ts";
import { words } from "../words/index.ts";
import { FieldInput } from "./field-input.tsx";
import type { FormField, FormParts } from "./form-tree.ts";

const WIDE: readonly FieldKind[] = ["long text", "parts", "files", "many", "any of"];

/** Parts with more fields than this get a card each, not a line. */
const MAX_LINE_FIELDS = 6;

const LINE_WIDTHS: Partial<Record<FieldKind, string>> = {
  text: "minmax(0, 1.7fr)",
  reference: "minmax(0, 1.7fr)",
  date: "9.25rem",
  "date-time": "13rem",
};

export function Fields({ fields }: { fields: readonly FormField[] }): ReactNode {
  return (
    <div className="fields">
      {fields
        .filter((state) => !state.hidden)
        .map((state) => (
          <div key={state.field.name} data-wide={WIDE.includes(state.field.type.kind) || undefined}>
            {state.parts ? <Parts state={state} parts={state.parts} /> : <FieldInput state={state} />}
          </div>
        ))}
    </div>
  );
}

export function Parts({ state, parts }: { state: FormField; parts: FormParts }): ReactNode {
  const list = useRef<HTMLDivElement>(null);
  const adder = useRef<HTMLButtonElement>(null);
  const kinds = parts.rows[0]?.fields.map(({ field }) => field.type.kind) ?? [];
  const asLines = kinds.length <= MAX_LINE_FIELDS && !kinds.some((kind) => WIDE.includes(kind));
  const columns = kinds.map((kind) => LINE_WIDTHS[kind] ?? "minmax(0, 1fr)").join(" ");

  function add(): void {
    flushSync(parts.add);
    list.current?.lastElementChild?.querySelector<HTMLElement>("input:not([type=file]), textarea")?.focus();
  }

  return (
    <fieldset className="parts">
      <legend>{state.field.label}</legend>
      {state.field.help && <p className="muted small">{state.field.help}</p>}
      <div ref={list} className={asLines ? "part-lines" : "part-cards"}>
        {parts.rows.map((row, index) => {
          const name = words.form.part(parts.entity.label, index + 1);
          return (
            <fieldset key={row.key} className="part" aria-label={name}>
              {asLines ? (
                <div className="fields" style={{ gridTemplateColumns: columns }}>
                  {row.fields.map((cell) => (
                    <div key={cell.field.name}>{!cell.hidden && <FieldInput state={cell} />}</div>
                  ))}
                </div>
              ) : (
                <Fields fields={row.fields} />
              )}
              {parts.resizable && (
                <ActionIcon
                  variant="subtle"
                  color="gray"
                  className="remove-part"
                  aria-label={words.form.remove(name)}
                  onClick={() => {
                    row.remove();
                    adder.current?.focus();
                  }}
                >
                  <IconTrash size={16} stroke={1.7} />
                </ActionIcon>
              )}
            </fieldset>
          );
        })}
      </div>
      {state.error && <Input.Error>{state.error}</Input.Error>}
      {parts.resizable && (
        <Button ref={adder} variant="default" mt="xs" leftSection={<IconPlus size={15} />} onClick={add}>
          {words.form.addPart(parts.entity.label)}
        </Button>
      )}
    </fieldset>
  );
}
