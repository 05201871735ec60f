import { NativeSelect, Select, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactElement } from "react";
import { type ReactNode, useState } from "react";
import { quote } from "../../../client/rule-text.ts";
import type { EntityDescription } from "../../../common/protocol/app.ts";
import { messageOf } from "../../common/messages.ts";
import { DATA } from "../../data/api.ts";
import { USER_ENTITY, useApp } from "../../data/app.ts";
import type { TypedOperand } from "../../field-types/operators.ts";
import { t } from "../../i18n/index.ts";
import type { Condition } from "./conditions.ts";
import { namedUsers, type Option, readable } from "./operand-records.ts";

const SEARCH_DELAY_MS = 150;

interface Props {
  readonly entity: EntityDescription;
  readonly condition: Condition;
  /** Empty while the text is not yet a value. */
  onChange(value: string): void;
}

export function OperandInput(props: Props): ReactElement | null {
  const {
    operator: { operand },
    value,
  } = props.condition;
  if (!operand) return null;
  switch (operand.control) {
    case "typed":
      return <TypedInput {...props} operand={operand} />;
    case "picker":
      return <RecordInput {...props} target={operand.entity} />;
    case "select":
      return (
        <NativeSelect
          aria-label={t.filter.value}
          value={value}
          data={[{ value: "", label: t.filter.choose }, ...operand.choices]}
          onChange={(event) => props.onChange(event.currentTarget.value)}
        />
      );
  }
}

function TypedInput({
  condition: { value },
  operand,
  onChange,
}: Props & { operand: TypedOperand }): ReactNode {
  const { formats } = useApp();
  const [text, setText] = useState(() => operand.print(value, formats));
  return (
    <TextInput
      {...operand.attributes}
      aria-label={t.filter.value}
      autoComplete="off"
      value={text}
      error={text !== "" && value === "" && operand.parseError(formats)}
      onChange={({ currentTarget }) => {
        setText(currentTarget.value);
        onChange(operand.parse(currentTarget.value, formats) ?? "");
      }}
    />
  );
}

function RecordInput(props: Props & { target: string }): ReactNode {
  const { entity, condition, target, onChange } = props;
  const { value, fields } = condition;
  const app = useApp();
  const [typed, setTyped] = useState("");
  const users = useQuery({
    queryKey: [DATA, "named users", entity.name, fields.map(({ name }) => name)],
    queryFn: () => namedUsers(entity, condition),
    enabled: target === USER_ENTITY,
  }).data;
  const chosen = useQuery({
    queryKey: [DATA, "operand", target, value],
    queryFn: () => readable(app, target, { where: `id = ${quote(value)}` }),
    enabled: value !== "",
  }).data;
  const [picked, setPicked] = useState<Option[]>([]);
  const known = [...picked, ...(chosen ?? []), ...(users ?? [])];
  // The box holds the chosen title until the user types something else.
  const isTitle = known.some((option) => option.value === value && option.label === typed);
  const [search] = useDebouncedValue(isTitle ? "" : typed.trim(), SEARCH_DELAY_MS);
  const found = useQuery({
    queryKey: [DATA, "operands", target, search],
    queryFn: () => readable(app, target, { search }),
    placeholderData: keepPreviousData,
  });
  const named = users?.filter(({ label }) => label.toLowerCase().includes(search.toLowerCase())) ?? [];
  const offered = distinct([...(found.data ?? []), ...named]);
  return (
    <Select
      aria-label={t.filter.value}
      searchable
      placeholder={t.filter.choose}
      value={value || null}
      data={distinct([...known, ...offered])}
      filter={() => offered}
      nothingFoundMessage={found.error ? messageOf(found.error) : t.list.noMatch}
      onSearchChange={setTyped}
      onChange={(id) => {
        setPicked(offered.filter((option) => option.value === id));
        onChange(id ?? "");
      }}
    />
  );
}

function distinct(options: readonly Option[]): Option[] {
  return [...new Map(options.map((option) => [option.value, option])).values()];
}
