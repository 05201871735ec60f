import { ActionIcon, Button, Menu } from "@mantine/core";
import { IconCopy, IconDots, IconPencil, IconPrinter } from "@tabler/icons-react";
import { Link, useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { type EntityDescription, recordPath } from "../../protocol/app.ts";
import type { SingleRecord } from "../../protocol/records.ts";
import { newPath } from "../data/paths.ts";
import { words } from "../words/index.ts";
import { DeleteButton } from "./delete-button.tsx";

interface Props {
  readonly entity: EntityDescription;
  readonly record: SingleRecord;
  readonly title: string;
}

export function RecordTools({ entity, record, title }: Props): ReactNode {
  const navigate = useNavigate();
  const path = recordPath(entity.name, record.id);
  return (
    <>
      {record._can.update.length > 0 && (
        <Button
          variant="default"
          component={Link}
          to={`${path}/edit`}
          leftSection={<IconPencil size={15} stroke={1.7} />}
        >
          {words.record.edit}
        </Button>
      )}
      {record._can.delete && <DeleteButton entity={entity} record={record} title={title} />}
      <Menu position="bottom-end">
        <Menu.Target>
          <ActionIcon variant="default" size={32} aria-label={words.record.more} title={words.record.more}>
            <IconDots size={16} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          {entity.can.create && (
            <Menu.Item
              leftSection={<IconCopy size={15} stroke={1.7} />}
              onClick={() => navigate({ to: newPath(entity), search: { copy: record.id } })}
            >
              {words.record.duplicate}
            </Menu.Item>
          )}
          <Menu.Item
            leftSection={<IconPrinter size={15} stroke={1.7} />}
            onClick={() => navigate({ to: path, search: { view: "print" } })}
          >
            {words.print.open}
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
    </>
  );
}
