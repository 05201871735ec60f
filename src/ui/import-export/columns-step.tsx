import { NativeSelect, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import type { ImportSurvey } from "../../common/protocol/transfer.ts";
import { Callout } from "../common/notice.tsx";
import { t } from "../i18n/index.ts";
import type { Import, Matches } from "./use-import.ts";

/** The option for leaving a column out. No field can have this name. */
const LEFT_OUT = "_";

/** A locale for each way to write dates and numbers, and what it looks like. */
const LOCALE_EXAMPLES = {
  "en-GB": "31/12/2026 · 1,234.5",
  "en-US": "12/31/2026 · 1,234.5",
  "de-DE": "31/12/2026 · 1.234,5",
  "th-TH": "31/12/2569 · 1,234.5",
};

/** The columns that hold something, and have been neither matched nor left out. */
export function undecided({ columns }: ImportSurvey, matches: Matches): string[] {
  return columns.flatMap(({ header, samples }, index) =>
    matches[index] === undefined && samples.length > 0 ? header : [],
  );
}

export function ColumnsStep({ survey, state }: { survey: ImportSurvey; state: Import }): ReactNode {
  const { choices, choose, busy } = state;
  const { matches } = choices;
  const { transfer } = t;
  const open = undecided(survey, matches);
  const lacking = survey.fields.filter(({ name, required }) => required && !matches.includes(name));
  const matchable = survey.fields.filter((field) => field.matchable && matches.includes(field.name));
  const optionsFor = (index: number): { value: string; label: string; disabled?: boolean }[] => [
    ...(matches[index] === undefined ? [{ value: "", label: transfer.undecided }] : []),
    { value: LEFT_OUT, label: transfer.leaveOut },
    ...survey.fields.map(({ name, label }) => ({
      value: name,
      label,
      disabled: matches[index] !== name && matches.includes(name),
    })),
  ];
  return (
    <section aria-labelledby="import-columns">
      <h2 id="import-columns">{transfer.columns}</h2>
      <ul className="import-columns card">
        {survey.columns.map(({ header, samples }, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a file may have one header twice
          <li key={index}>
            <strong className="truncate">{header}</strong>
            <span className="muted truncate">{samples.join(" · ")}</span>
            <NativeSelect
              aria-label={transfer.fieldFor(header)}
              value={matches[index] === null ? LEFT_OUT : (matches[index] ?? "")}
              data={optionsFor(index)}
              error={open.includes(header)}
              disabled={busy}
              onChange={({ currentTarget: { value } }) =>
                choose({ matches: matches.with(index, value === LEFT_OUT ? null : value) })
              }
            />
          </li>
        ))}
      </ul>
      {open.length > 0 && <Callout tone="amber">{transfer.decide(open.join(", "))}</Callout>}
      {lacking.length > 0 && !matches.includes("id") && (
        <Callout tone="amber">{transfer.lacking(lacking.map(({ label }) => label).join(", "))}</Callout>
      )}
      <div className="import-options">
        <NativeSelect
          label={transfer.match}
          value={choices.match}
          disabled={busy}
          data={[
            { value: "", label: matches.includes("id") ? transfer.byId : transfer.noMatch },
            ...matchable.map(({ name, label }) => ({ value: name, label })),
          ]}
          onChange={(event) => choose({ match: event.currentTarget.value })}
        />
        <NativeSelect
          label={transfer.locale}
          value={choices.locale}
          disabled={busy}
          data={[
            { value: "", label: transfer.automatic },
            ...Object.entries(LOCALE_EXAMPLES).map(([value, label]) => ({ value, label })),
          ]}
          onChange={(event) => choose({ locale: event.currentTarget.value })}
        />
        <TextInput
          label={transfer.nulls}
          placeholder="NULL"
          value={choices.nulls}
          disabled={busy}
          onChange={(event) => choose({ nulls: event.currentTarget.value })}
        />
      </div>
    </section>
  );
}
