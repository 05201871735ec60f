import { Button, Popover } from "@mantine/core";
import {
  type Icon,
  IconArrowsDownUp,
  IconBookmark,
  IconColumns3,
  IconLayoutList,
  IconPencil,
} from "@tabler/icons-react";
import { type ReactNode, useState } from "react";
import type { ColumnDescription, EntityDescription, ScreenDescription } from "../../common/protocol/app.ts";
import { announceFailure } from "../common/messages.ts";
import { useApp } from "../data/app.ts";
import { t } from "../i18n/index.ts";
import type { Filters } from "./use-filters.ts";

type Menus = typeof import("./menus.ts");

export function ListMenus(props: {
  entity: EntityDescription;
  screen: ScreenDescription | undefined;
  filters: Filters;
  columns: readonly ColumnDescription[];
  offered: readonly ColumnDescription[];
}): ReactNode {
  const { entity, screen, filters, columns, offered } = props;
  const { user } = useApp();
  return (
    <>
      <Button
        variant="default"
        className="tool-button"
        aria-label={t.list.editCells}
        aria-pressed={filters.editing}
        data-active={filters.editing || undefined}
        leftSection={<IconPencil size={15} />}
        onClick={() => filters.change({ edit: filters.editing ? "" : "true" })}
      >
        {t.list.editCells}
      </Button>
      <Flyout label={t.list.group} icon={IconLayoutList} active={filters.group !== ""}>
        {({ GroupChooser }) => <GroupChooser entity={entity} screen={screen} filters={filters} />}
      </Flyout>
      <Flyout label={t.list.columns} icon={IconColumns3}>
        {({ ColumnChooser }) => <ColumnChooser chosen={columns} offered={offered} filters={filters} />}
      </Flyout>
      {user && (
        <Flyout label={t.views.title} icon={IconBookmark}>
          {({ ViewChooser }, close) => (
            <ViewChooser entity={entity} screen={screen} filters={filters} onDone={close} />
          )}
        </Flyout>
      )}
      <Flyout label={t.transfer.menu} icon={IconArrowsDownUp}>
        {({ TransferMenu }, close) => <TransferMenu entity={entity} filters={filters} onDone={close} />}
      </Flyout>
    </>
  );
}

function Flyout(props: {
  label: string;
  icon: Icon;
  active?: boolean;
  children: (menus: Menus, close: () => void) => ReactNode;
}): ReactNode {
  // It opens once its content has come, so that the focus has somewhere to go.
  const [menus, setMenus] = useState<Menus | null>(null);
  const [open, setOpen] = useState(false);
  return (
    <Popover
      opened={open && menus !== null}
      onChange={setOpen}
      position="bottom-end"
      width={330}
      shadow="md"
      trapFocus
      returnFocus
    >
      <Popover.Target>
        <Button
          variant="default"
          className="tool-button"
          aria-label={props.label}
          data-active={props.active || undefined}
          leftSection={<props.icon size={15} />}
          onClick={() => {
            setOpen(!open || !menus);
            import("./menus.ts").then(setMenus, announceFailure);
          }}
        >
          {props.label}
        </Button>
      </Popover.Target>
      <Popover.Dropdown className="list-menu" p="sm" mah="70dvh" style={{ overflowY: "auto" }}>
        {menus && props.children(menus, () => setOpen(false))}
      </Popover.Dropdown>
    </Popover>
  );
}
