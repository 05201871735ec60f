import { ActionIcon } from "@mantine/core";
import { IconX } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { t } from "../i18n/index.ts";

export function Chip({ label, onRemove }: { label: string; onRemove: () => void }): ReactNode {
  return (
    <span className="row chip">
      <span className="truncate" title={label}>
        {label}
      </span>
      <ActionIcon
        variant="transparent"
        c="inherit"
        aria-label={t.list.removeFilter(label)}
        onClick={onRemove}
      >
        <IconX size={14} />
      </ActionIcon>
    </span>
  );
}
