import { ActionIcon, Button, Menu } from "@mantine/core";
import { IconCopy, IconDots, IconLinkOff, IconPencil, IconPrinter } from "@tabler/icons-react";
import { Link, useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { type EntityDescription, recordPath } from "../../common/protocol/app.ts";
import type { SingleRecord } from "../../common/protocol/records.ts";
import { useApp } from "../data/app.ts";
import { newPath } from "../data/paths.ts";
import { t } from "../i18n/index.ts";
import { linkText } from "../link/messages.ts";
import { RevokeLinks } from "../link/revoke-links.tsx";
import { DeleteButton } from "./delete-button.tsx";
import { DocumentLinks } from "./document-links.tsx";

interface Props {
  readonly entity: EntityDescription;
  readonly record: SingleRecord;
  readonly title: string;
}

export function RecordTools({ entity, record, title }: Props): ReactNode {
  const navigate = useNavigate();
  const { isAdmin, user } = useApp();
  const [revoking, setRevoking] = useState(false);
  const path = recordPath(entity.name, record.id);
  return (
    <>
      <DocumentLinks entity={entity.name} record={record} />
      {record._can.update.length > 0 && (
        <Button
          variant="default"
          component={Link}
          to={`${path}/edit`}
          leftSection={<IconPencil size={15} stroke={1.7} />}
        >
          {t.record.edit}
        </Button>
      )}
      {record._can.delete && <DeleteButton entity={entity} record={record} title={title} />}
      <Menu position="bottom-end">
        <Menu.Target>
          <ActionIcon variant="default" size={32} aria-label={t.record.more} title={t.record.more}>
            <IconDots size={16} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          {entity.can.create && (
            <Menu.Item
              leftSection={<IconCopy size={15} stroke={1.7} />}
              onClick={() => navigate({ to: newPath(entity), search: { copy: record.id } })}
            >
              {t.record.duplicate}
            </Menu.Item>
          )}
          <Menu.Item
            leftSection={<IconPrinter size={15} stroke={1.7} />}
            onClick={() => navigate({ to: path, search: { view: "print" } })}
          >
            {t.print.open}
          </Menu.Item>
          {entity.hasLinks && user && (isAdmin || record._can.update.length > 0) && (
            <Menu.Item leftSection={<IconLinkOff size={15} stroke={1.7} />} onClick={() => setRevoking(true)}>
              {linkText().revoke}
            </Menu.Item>
          )}
        </Menu.Dropdown>
      </Menu>
      {revoking && <RevokeLinks entity={entity.name} id={record.id} onClose={() => setRevoking(false)} />}
    </>
  );
}
