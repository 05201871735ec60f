import { useQueries } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { quote } from "../../../client/rule-text.ts";
import type { EntityDescription } from "../../../common/protocol/app.ts";
import { DATA } from "../../data/api.ts";
import { type App, USER_ENTITY, useApp } from "../../data/app.ts";
import { t } from "../../i18n/index.ts";
import { Chip } from "../chip.tsx";
import { type Condition, readRule } from "./conditions.ts";
import { namedUsers, readable } from "./operand-records.ts";

/** Stands in a comparison's words where its value goes, and for a value that is not known. */
const BLANK = "…";

async function valueText(app: App, entity: EntityDescription, condition: Condition): Promise<string> {
  const { operator, value } = condition;
  const { operand } = operator;
  if (!operand) return "";
  switch (operand.control) {
    case "select":
      return value;
    case "typed":
      return operand.print(value, app.formats);
    case "picker": {
      let found = await readable(app, operand.entity, { where: `id = ${quote(value)}` });
      if (found.length === 0 && operand.entity === USER_ENTITY) found = await namedUsers(entity, condition);
      return found.find((option) => option.value === value)?.label ?? BLANK;
    }
  }
}

function inWords({ fields, operator }: Condition, value: string): string {
  const words = t.filter.operators[operator.name];
  const comparison = words.includes(BLANK) ? words.replace(BLANK, () => value) : `${words} ${value}`;
  return `${fields.map(({ label }) => label).join(" › ")} ${comparison}`.trim();
}

/** A list's rule in the builder's words. One that is more than conditions can show stays as it was written. */
export function RuleChip(props: {
  entity: EntityDescription | undefined;
  rule: string;
  onRemove: () => void;
}): ReactNode {
  const { entity, rule } = props;
  const app = useApp();
  const conditions = entity && readRule(rule, entity, app.entity);
  const values = useQueries({
    queries: (conditions?.items ?? []).map((condition, index) => ({
      queryKey: [DATA, "condition", entity?.name, rule, index],
      queryFn: () => valueText(app, entity as EntityDescription, condition),
    })),
  });
  const parts = conditions?.items.map((condition, index) => inWords(condition, values[index]?.data ?? BLANK));
  const type = conditions?.join === "or" ? "disjunction" : "conjunction";
  const label = parts
    ? new Intl.ListFormat(document.documentElement.lang || undefined, { type }).format(parts)
    : rule;
  return <Chip label={label} onRemove={props.onRemove} />;
}
