import { NativeSelect } from "@mantine/core";
import type { ReactNode } from "react";
import type { EntityDescription, ScreenDescription } from "../../../common/protocol/app.ts";
import { groupingOf, groupingsOf } from "../grouping.ts";
import { toolText } from "../messages.ts";
import type { Filters } from "../use-filters.ts";

export function GroupChooser(props: {
  entity: EntityDescription;
  screen: ScreenDescription | undefined;
  filters: Filters;
}): ReactNode {
  const { entity, screen, filters } = props;
  const text = toolText().groups;
  const options = groupingsOf(entity, screen).map(({ name, label, period }) => ({
    value: name,
    label: period ? `${label} (${text.periods[period]})` : label,
  }));
  return (
    <NativeSelect
      label={text.by}
      value={groupingOf(entity, screen, filters.group)?.name ?? ""}
      data={[{ value: "", label: text.none }, ...options]}
      onChange={(event) => filters.change({ group: event.currentTarget.value })}
    />
  );
}
