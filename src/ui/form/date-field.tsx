import { TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { useApp } from "../data/app.ts";
import { t } from "../i18n/index.ts";
import { EXAMPLE_TIME } from "../values/date-text.ts";
import { toLocalTime } from "../values/local-time.ts";
import type { Edit } from "./draft.ts";
import { type FieldProps, labelling } from "./input-props.ts";
import { useCalendarButton } from "./use-calendar-button.tsx";
import { useParseError } from "./use-parse-error.ts";

const USUAL_TIME = "09:00";

/** Typed in the app's locale or picked. A plain date is handled as text, so that no time zone can shift it. */
export function DateField({ state, withTime }: FieldProps & { withTime: boolean }): ReactNode {
  const dates = useApp().formats.dateText;
  const parseError = useParseError(state);
  const [parse, print] = withTime
    ? [dates.parseInstant, dates.printInstant]
    : [dates.parseDate, dates.printDate];
  const value = typeof state.value === "string" ? state.value : "";
  const [day = "", time = USUAL_TIME] = (value && withTime ? toLocalTime(value) : value).split("T");

  function editOf(text: string): Edit {
    if (text.trim() === "") return { value: null, text };
    const parsed = parse(text);
    if (parsed) return { value: parsed, text };
    const example = print(withTime ? EXAMPLE_TIME : EXAMPLE_TIME.slice(0, 10));
    return { value: null, text, parseError: (withTime ? t.form.notInstant : t.form.notDate)(example) };
  }

  function pick(picked: string): void {
    const edit = editOf(withTime ? `${picked} ${time}` : picked);
    state.set(edit.parseError ? edit : { value: edit.value });
  }

  const calendar = useCalendarButton(state.field.label, day, pick);
  return (
    <TextInput
      {...labelling(state)}
      {...parseError}
      {...calendar}
      classNames={{ input: "number" }}
      autoComplete="off"
      placeholder={dates.printDate(t.form.datePattern) + (withTime ? " --:--" : "")}
      value={state.edit?.text ?? (value && print(value))}
      onChange={(event) => state.set(editOf(event.currentTarget.value))}
    />
  );
}
