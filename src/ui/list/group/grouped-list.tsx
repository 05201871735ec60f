import { IconChevronDown, IconChevronRight } from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { ColumnDescription, EntityDescription } from "../../../common/protocol/app.ts";
import type { Total } from "../../../common/protocol/records.ts";
import { messageOf } from "../../common/messages.ts";
import { useApp } from "../../data/app.ts";
import { t } from "../../i18n/index.ts";
import { amountKeyOf } from "../../screens/key-rule.ts";
import { inCurrency } from "../../values/amounts.ts";
import { Value } from "../../values/value.tsx";
import { isSummed, stateOwner } from "../columns.ts";
import type { Grouping } from "../grouping.ts";
import type { Line } from "../lines.ts";
import { type ListProps, ListTable } from "../list-table.tsx";
import { toolText } from "../messages.ts";
import { Figures, SumCell } from "../sums.tsx";
import { useVisibleSpan } from "../use-virtual-rows.ts";
import { type Group, useGroups } from "./use-groups.ts";
import "./group.css";

export function GroupedList({ grouping, ...props }: ListProps & { grouping: Grouping }): ReactNode {
  const { entity, columns, tool } = props;
  const list = JSON.stringify([props.query, grouping.name]);
  const visible = useVisibleSpan(list);
  const { counts, groups } = useGroups(props, grouping);

  // Groups are refreshed one by one, so for a moment a record that has moved can be in two.
  const placed = new Set<string>();
  const lines = groups.flatMap((group): Line[] => {
    const { id, content } = group;
    // All lines have one height, so the sum in each further currency takes a line of its own.
    const length = Math.max(1, ...columns.map(({ path }) => group.sums(path)?.length ?? 0));
    const heading = Array.from(
      { length },
      (_, nth): Line => ({
        id: `group ${nth} ${id}`,
        draw: (span, tabIndex) => (
          <GroupHeading
            {...{ entity, columns, grouping, group, nth, span, tabIndex }}
            hasTool={tool !== undefined}
          />
        ),
      }),
    );
    if (!content) return heading;
    const rows = content.rows.filter((row) => !placed.has(row.id) && placed.add(row.id));
    if (!content.more && !content.loading && !content.error) return [...heading, ...rows];
    const foot: Line = {
      id: `more ${id}`,
      draw: (span, tabIndex) => <GroupFoot {...{ group, span, tabIndex }} />,
    };
    return [...heading, ...rows, foot];
  });

  return (
    <ListTable
      {...props}
      loading={counts}
      list={list}
      lines={lines}
      unloaded={0}
      rest={null}
      lineCount={lines.length}
      busy={counts.isPlaceholderData || groups.some(({ content }) => content?.loading)}
      visible={visible}
    />
  );
}

interface LineProps {
  readonly group: Group;
  readonly span: number;
  readonly tabIndex: number | undefined;
}

interface HeadingProps extends LineProps {
  readonly entity: EntityDescription;
  readonly columns: readonly ColumnDescription[];
  readonly grouping: Grouping;
  readonly hasTool: boolean;
  /** Which line of the heading this is, from 0. */
  readonly nth: number;
}

/** The name takes the room before the first sum, and each sum stands over its column. */
function GroupHeading({
  entity,
  columns,
  grouping,
  group,
  span,
  tabIndex,
  hasTool,
  nth,
}: HeadingProps): ReactNode {
  const { formats } = useApp();
  const first = columns.findIndex((column, index) => index > 0 && isSummed(column));
  const after = first < 0 ? [] : columns.slice(first);
  const Chevron = group.content ? IconChevronDown : IconChevronRight;
  // The first column's sum has no cell of its own.
  const leading = columns[0] && isSummed(columns[0]) ? columns[0] : undefined;
  const sums = (path: string): readonly Total[] | undefined =>
    (group.sums(path) ?? (nth > 0 ? [] : undefined))?.slice(nth, nth + 1);
  return (
    <>
      <td
        className="group-name"
        data-continued={nth > 0 || undefined}
        colSpan={span - after.length - Number(hasTool)}
      >
        <button
          type="button"
          aria-expanded={group.content !== null}
          tabIndex={tabIndex}
          onClick={group.toggle}
        >
          <Chevron size={15} aria-hidden />
          <span className="truncate">
            <GroupName entity={entity} grouping={grouping} group={group} />
          </span>{" "}
          {nth === 0 && (
            <span className="muted number">{t.list.count(group.count, formats.count(group.count))}</span>
          )}
          {leading && <Figures column={leading} totals={sums(leading.path)} />}
        </button>
      </td>
      {after.map((column) =>
        isSummed(column) ? (
          <SumCell key={column.path} column={column} totals={sums(column.path)} />
        ) : (
          <td key={column.path} data-empty />
        ),
      )}
      {hasTool && <td data-empty />}
    </>
  );
}

function GroupName({
  entity,
  grouping,
  group,
}: Pick<HeadingProps, "entity" | "grouping" | "group">): ReactNode {
  const app = useApp();
  const { path, type, period } = grouping;
  if (group.key === null) return t.common.none;
  const own = amountKeyOf(group.key);
  if (own) return app.formats.value(inCurrency(type, own.currency), own.amount);
  const key = String(group.key);
  switch (period) {
    case null:
      return <Value type={type} value={group.key} stateOf={stateOwner(app, entity, path)} unlinked />;
    case "day":
      return app.formats.value({ kind: "date" }, key);
    case "week":
      return toolText().groups.weekOf(app.formats.value({ kind: "date" }, key));
    case "month":
      return app.formats.day(`${key}-01`, { month: "long", year: "numeric" });
    case "year":
      return key;
  }
}

function GroupFoot({ group: { content, count }, span, tabIndex }: LineProps): ReactNode {
  const { formats } = useApp();
  if (!content) return null;
  const more = toolText().groups.more(formats.count(content.rows.length), formats.count(count));
  return (
    <td className="group-foot" colSpan={span}>
      <button
        type="button"
        className="link"
        tabIndex={tabIndex}
        onClick={({ currentTarget }) => {
          // The button goes with the last page, and the focus must not go with it.
          currentTarget
            .closest("tr")
            ?.previousElementSibling?.querySelector<HTMLElement>("[data-column], a, button")
            ?.focus();
          content.loadMore();
        }}
      >
        {content.error
          ? `${messageOf(content.error)} ${t.common.retry}`
          : content.loading
            ? t.common.loading
            : more}
      </button>
    </td>
  );
}
