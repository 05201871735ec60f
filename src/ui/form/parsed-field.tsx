import { TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { isEmpty } from "../data/values.ts";
import type { ParsedControl } from "../field-types/definition.ts";
import type { Edit } from "./draft.ts";
import { type FieldProps, labelling } from "./input-props.ts";
import { useParseError } from "./use-parse-error.ts";

/** A line whose text is read as a value of another form, such as a number. */
export function ParsedField({ state, control }: FieldProps & { control: ParsedControl }): ReactNode {
  const parseError = useParseError(state);
  const { prefix } = control;
  const editOf = (text: string): Edit => ({
    value: null,
    text,
    ...(text.trim() !== "" && control.parse(text)),
  });
  const printed = isEmpty(state.value) ? "" : control.print(String(state.value));
  return (
    <TextInput
      {...labelling(state)}
      {...parseError}
      classNames={{ input: "number" }}
      inputMode={control.inputMode}
      placeholder={control.placeholder}
      autoComplete="off"
      leftSection={prefix && <span className="muted">{prefix}</span>}
      leftSectionWidth={`${1.25 + (prefix?.length ?? 0) * 0.55}rem`}
      leftSectionPointerEvents="none"
      value={state.edit?.text ?? printed}
      onChange={(event) => state.set(editOf(event.currentTarget.value))}
    />
  );
}
