import type {
  ColumnDescription,
  EntityDescription,
  Period,
  ScreenDescription,
} from "../../common/protocol/app.ts";
import { uiOf } from "../field-types/index.ts";
import { offeredColumns } from "./columns.ts";

export interface Grouping extends ColumnDescription {
  /** As the address and a total's `by` have it: `customer`, `month:due`. */
  readonly name: string;
  readonly period: Period | null;
}

const PERIODS: readonly Period[] = ["day", "week", "month", "year"];

export function groupingsOf(entity: EntityDescription, screen: ScreenDescription | undefined): Grouping[] {
  return offeredColumns(entity, screen?.shows ?? []).flatMap((column): Grouping[] => {
    const ui = uiOf(column.type);
    if (!ui.equalsRule || !ui.column.sortable) return [];
    if (!ui.time) return [{ ...column, name: column.path, period: null }];
    return PERIODS.map((period) => ({ ...column, name: `${period}:${column.path}`, period }));
  });
}

/** A date with no period goes by day. An unknown name is ignored, since a saved link can outlive a field. */
export function groupingOf(
  entity: EntityDescription,
  screen: ScreenDescription | undefined,
  name: string,
): Grouping | undefined {
  return groupingsOf(entity, screen).find((each) => each.name === name || each.path === name);
}
