import { Checkbox, Input, MultiSelect, Select, Textarea, TextInput } from "@mantine/core";
import type { ReactElement } from "react";
import { type ReactNode, useId } from "react";
import { useApp } from "../data/app.ts";
import { listOf } from "../data/values.ts";
import { uiOf } from "../field-types/index.ts";
import { t } from "../i18n/index.ts";
import { Value } from "../values/value.tsx";
import { DateField } from "./date-field.tsx";
import { FileField } from "./file-field.tsx";
import { type FieldProps, labelling } from "./input-props.ts";
import { isEnterInSearch, takeOnlyMatch } from "./keys.ts";
import { ParsedField } from "./parsed-field.tsx";
import { Picker } from "./picker.tsx";
import { useSelectDefault } from "./use-select-default.ts";
import "./form.css";

/** Up to this many choices, a multiple choice is drawn as checkboxes. */
const MAX_CHECKBOXES = 8;

/** The input for any field but a list of parts. */
export function FieldInput({ state }: FieldProps): ReactElement {
  const { type } = state.field;
  const control = uiOf(type).input(type, useApp().formats);
  const labels = labelling(state);
  const text = typeof state.value === "string" ? state.value : "";
  const setText = (value: string | null): void => state.set({ value: value || null });
  useSelectDefault(state);
  if (!state.writable) return <ReadOnlyField state={state} />;
  switch (control.kind) {
    case "line":
      return (
        <TextInput
          {...labels}
          inputMode={control.inputMode}
          autoComplete="off"
          value={text}
          onChange={(event) => setText(event.currentTarget.value)}
        />
      );
    case "paragraphs":
      return (
        <Textarea
          {...labels}
          rows={3}
          resize="vertical"
          value={text}
          onChange={(event) => setText(event.currentTarget.value)}
        />
      );
    case "parsed":
      return <ParsedField state={state} control={control} />;
    case "date":
      return <DateField state={state} withTime={control.withTime} />;
    case "checkbox":
      return (
        <Checkbox
          {...labels}
          className="tick"
          radius="sm"
          checked={state.value === true}
          onChange={(event) => state.set({ value: event.currentTarget.checked })}
        />
      );
    case "select":
      return (
        <Select
          {...labels}
          data={control.choices}
          placeholder={t.form.choose}
          // On a phone, a keyboard would cover a short list.
          searchable={control.choices.length > MAX_CHECKBOXES || !matchMedia("(pointer: coarse)").matches}
          onKeyDown={(event) => {
            if (isEnterInSearch(event) && event.currentTarget.value !== text) takeOnlyMatch(event);
          }}
          openOnFocus={false}
          clearable={!state.required}
          allowDeselect={!state.required}
          value={text || null}
          onChange={setText}
        />
      );
    case "multi-select":
      return <SeveralChoices state={state} choices={control.choices} />;
    case "picker":
      return <Picker state={state} />;
    case "files":
      return <FileField state={state} />;
    case "read-only":
      return <ReadOnlyField state={state} />;
  }
}

function SeveralChoices({ state, choices }: FieldProps & { choices: readonly string[] }): ReactNode {
  const shared = {
    ...labelling(state),
    value: listOf(state.value).map(String),
    onChange: (chosen: string[]) => state.set({ value: choices.filter((choice) => chosen.includes(choice)) }),
  };
  if (choices.length > MAX_CHECKBOXES) return <MultiSelect {...shared} data={choices} searchable />;
  return (
    <Checkbox.Group {...shared}>
      <div className="ticks">
        {choices.map((choice) => (
          <Checkbox key={choice} value={choice} label={choice} radius="sm" />
        ))}
      </div>
    </Checkbox.Group>
  );
}

function ReadOnlyField({ state }: FieldProps): ReactNode {
  const id = useId();
  return (
    <Input.Wrapper {...labelling(state)} id={id} required={false}>
      <output id={id} className="read-only">
        <Value type={state.field.type} value={state.value} unlinked />
      </output>
    </Input.Wrapper>
  );
}
