import { ActionIcon, Menu } from "@mantine/core";
import { IconArrowsLeftRight } from "@tabler/icons-react";
import { Link } from "@tanstack/react-router";
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import type { ColumnDescription, EntityDescription } from "../../common/protocol/app.ts";
import type { RecordData } from "../../common/protocol/records.ts";
import { useApp } from "../data/app.ts";
import { rowPath } from "../data/paths.ts";
import { isEmpty, read } from "../data/values.ts";
import { uiOf } from "../field-types/index.ts";
import { t } from "../i18n/index.ts";
import { stateOwner } from "../list/columns.ts";
import { typeIn } from "../values/amounts.ts";
import { titleOf } from "../values/title.ts";
import { Value } from "../values/value.tsx";
import type { LaneDescription } from "./lanes.ts";
import type { BoardDrag } from "./use-board-drag.ts";

/** What all the lanes and cards of a board share. */
export interface BoardParts {
  readonly entity: EntityDescription;
  readonly columns: readonly ColumnDescription[];
  readonly lanes: readonly LaneDescription[];
  readonly drag: BoardDrag;
  /** The id of the text that explains the keys. */
  readonly keysId: string;
}

interface Props {
  readonly board: BoardParts;
  readonly lane: LaneDescription;
  readonly row: RecordData;
}

export function Card({ board, lane, row }: Props): ReactNode {
  const { entity, columns, drag, keysId } = board;
  const link = useRef<HTMLAnchorElement>(null);
  const heldBy = drag.dragged?.row.id === row.id ? drag.dragged.by : undefined;
  const landed = drag.landed?.id === row.id && drag.landed.lane === lane.value;

  useEffect(() => {
    if (!landed) return;
    link.current?.focus();
    drag.settle();
  }, [landed, drag]);

  function onKeyDown(event: KeyboardEvent): void {
    const keys = new Map<string, () => unknown>(
      heldBy === "keys"
        ? [
            [" ", () => drag.drop()],
            ["Enter", () => drag.drop()],
            ["ArrowLeft", () => drag.step(-1)],
            ["ArrowRight", () => drag.step(1)],
            ["Escape", drag.putBack],
          ]
        : [[" ", () => drag.pickUp(row, lane, "keys")]],
    );
    if (!keys.has(event.key)) return;
    event.preventDefault();
    keys.get(event.key)?.();
  }

  return (
    <li className="board-item" data-held={heldBy} aria-busy={drag.move?.record.id === row.id}>
      <Link
        ref={link}
        to={rowPath(entity, row)}
        className="card board-card"
        aria-describedby={keysId}
        onKeyDown={onKeyDown}
        onBlur={() => heldBy === "keys" && drag.putBack()}
        onDragStart={() => drag.pickUp(row, lane, "pointer")}
        onDragEnd={drag.putBack}
      >
        <CardFields entity={entity} columns={columns} row={row} />
      </Link>
      <MoveMenu board={board} lane={lane} row={row} opened={heldBy === "menu"} />
    </li>
  );
}

function CardFields({
  entity,
  columns,
  row,
}: Pick<BoardParts, "entity" | "columns"> & { row: RecordData }): ReactNode {
  const app = useApp();
  const figure = columns.slice(1).find(({ type }) => uiOf(type).layout.isAmount)?.path;
  const filled = columns.filter(({ path }) => !isEmpty(read(row, path)));
  if (filled.length === 0) return <span>{titleOf(app, entity, row)}</span>;
  return filled.map(({ path, label, type }) => (
    <span key={path} className="truncate" title={label} data-figure={path === figure || undefined}>
      {uiOf(type).layout.needsLabel && <span className="muted">{label} </span>}
      <Value
        type={typeIn(type, row, path)}
        value={read(row, path)}
        stateOf={stateOwner(app, entity, path)}
        unlinked
      />
    </span>
  ));
}

function MoveMenu({ board, lane, row, opened }: Props & { opened: boolean }): ReactNode {
  const { entity, lanes, drag } = board;
  const title = titleOf(useApp(), entity, row);
  const others = opened ? lanes.filter((other) => other !== lane) : [];
  return (
    <Menu
      opened={opened}
      onOpen={() => drag.pickUp(row, lane, "menu")}
      onClose={() => opened && drag.putBack()}
      closeOnItemClick={false}
      withInitialFocusPlaceholder={false}
      position="bottom-end"
      width={260}
      transitionProps={{ duration: 0 }}
    >
      <Menu.Target>
        <ActionIcon
          className="board-move"
          variant="subtle"
          color="gray"
          size={28}
          aria-label={t.board.move(title)}
        >
          <IconArrowsLeftRight size={14} aria-hidden />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown className="move-menu">
        <Menu.Label>{t.board.moveTo}</Menu.Label>
        {others.map((other) => {
          const verdict = drag.verdictFor(other);
          const refused = verdict?.allowed === false;
          return (
            // Not `disabled`, which would hide it and its reason from the keyboard.
            <Menu.Item
              key={JSON.stringify(other.value)}
              aria-disabled={refused}
              onClick={() => refused || drag.drop(other)}
            >
              {drag.labelOf(other)} <span className="muted small">{verdict?.text ?? "…"}</span>
            </Menu.Item>
          );
        })}
      </Menu.Dropdown>
    </Menu>
  );
}
