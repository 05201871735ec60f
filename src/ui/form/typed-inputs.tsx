import { TextInput } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useApp } from "../data/app.ts";
import { isEmpty } from "../data/values.ts";
import { fromLocalTime, toLocalTime } from "../values/local-time.ts";
import { words } from "../words/index.ts";
import type { Edit } from "./draft.ts";
import { type FieldProps, labelling } from "./input-props.ts";

// Fields whose text may fail to be a value. The mistake shows once the user has left the field.

/** Waits for a click to end: a message that appeared in the middle of one would move its target away. */
function whenPointerIsUp(then: () => void): void {
  if (document.body.matches(":active"))
    window.addEventListener("mouseup", () => setTimeout(then), { once: true });
  else then();
}

export function NumberField({ state, places }: FieldProps & { places: number }): ReactNode {
  const { numberText, currencySign } = useApp().formats;
  const [left, setLeft] = useState(false);
  const { kind } = state.field.type;

  function editOf(text: string): Edit {
    if (text.trim() === "") return { value: null, text };
    const number = numberText.parse(text);
    const example = numberText.print(places > 0 ? "1234.5" : "1234");
    if (!number) return { value: null, text, mistake: words.form.notNumber(example) };
    if (!number.fitsPlaces(places)) return { value: null, text, mistake: words.form.tooPrecise(places) };
    const exact = number.toFixed(places);
    return { value: kind === "integer" && Number.isSafeInteger(Number(exact)) ? Number(exact) : exact, text };
  }

  const printed = isEmpty(state.value) ? "" : numberText.print(String(state.value));
  return (
    <TextInput
      {...labelling(state)}
      error={(left && state.edit?.mistake) || state.error}
      classNames={{ input: "number" }}
      inputMode={places > 0 ? "decimal" : "numeric"}
      autoComplete="off"
      leftSection={kind === "money" ? <span className="muted">{currencySign}</span> : undefined}
      leftSectionWidth={`${1.25 + currencySign.length * 0.55}rem`}
      leftSectionPointerEvents="none"
      value={state.edit?.text ?? printed}
      onChange={(event) => state.set(editOf(event.currentTarget.value))}
      onFocus={() => setLeft(false)}
      onBlur={() => {
        whenPointerIsUp(() => setLeft(true));
        // Shows the user how their text was read.
        if (state.edit?.text && !state.edit.mistake) state.set({ value: state.value });
      }}
    />
  );
}

/** A date stays the text that the input gives, so no time zone can move it. */
export function TimeField({ state, instant }: FieldProps & { instant: boolean }): ReactNode {
  const [left, setLeft] = useState(false);

  function take({ value: text, validity }: HTMLInputElement): void {
    const value = text && instant ? fromLocalTime(text) : text || null;
    const broken = validity.badInput || (text !== "" && value === null);
    const mistake = instant ? words.form.notInstant : words.form.notDate;
    state.set({ value, text, mistake: broken ? mistake : undefined });
  }

  const stored = typeof state.value === "string" ? state.value : "";
  return (
    <TextInput
      {...labelling(state)}
      error={(left && state.edit?.mistake) || state.error}
      type={instant ? "datetime-local" : "date"}
      max={instant ? "9999-12-31T23:59" : "9999-12-31"}
      value={state.edit?.text ?? (stored && instant ? toLocalTime(stored) : stored)}
      onChange={(event) => take(event.currentTarget)}
      onFocus={() => setLeft(false)}
      // A date that is half typed, or then cleared, gives no change event.
      onKeyUp={({ currentTarget }) => {
        if (currentTarget.validity.badInput || state.edit?.mistake) take(currentTarget);
      }}
      onBlur={() => whenPointerIsUp(() => setLeft(true))}
    />
  );
}
