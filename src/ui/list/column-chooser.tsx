import { ActionIcon, Button, Checkbox } from "@mantine/core";
import { IconArrowDown, IconArrowUp } from "@tabler/icons-react";
import { type ReactNode, useState } from "react";
import type { ColumnDescription } from "../../common/protocol/app.ts";
import { COLUMN_WIDTHS } from "../../common/protocol/collaboration.ts";
import { t } from "../i18n/index.ts";
import { widthsText } from "./column-widths.ts";
import { toolText } from "./messages.ts";
import type { Filters } from "./use-filters.ts";

const WIDTH_STEP = 8;

export function ColumnChooser(props: {
  chosen: readonly ColumnDescription[];
  offered: readonly ColumnDescription[];
  filters: Filters;
}): ReactNode {
  const { chosen, offered, filters } = props;
  const paths = chosen.map(({ path }) => path);
  const choose = (next: readonly string[]): void => filters.change({ columns: next.join(",") });
  return (
    <div className="stack">
      <ul className="plain-list chooser">
        {[...chosen, ...offered.filter(({ path }) => !paths.includes(path))].map((column) => {
          const { path, label } = column;
          const at = paths.indexOf(path);
          const others = paths.filter((other) => other !== path);
          const moves = [
            { Icon: IconArrowUp, name: t.list.moveUp(label), to: at - 1 },
            { Icon: IconArrowDown, name: toolText().columns.moveDown(label), to: at + 1 },
          ];
          return (
            <li key={path} className="row">
              <Checkbox
                size="xs"
                radius="sm"
                flex={1}
                label={label}
                checked={at >= 0}
                disabled={others.length === 0}
                onChange={() => choose(at >= 0 ? others : [...paths, path])}
              />
              {at >= 0 && <WidthSlider column={column} filters={filters} />}
              {at >= 0 &&
                moves.map(({ Icon, name, to }) => (
                  // Not `disabled`, which would drop the focus when a column reaches an end.
                  <ActionIcon
                    key={name}
                    variant="subtle"
                    color="gray"
                    aria-label={name}
                    aria-disabled={!(to in paths)}
                    onClick={() => to in paths && choose(others.toSpliced(to, 0, path))}
                  >
                    <Icon size={14} />
                  </ActionIcon>
                ))}
            </li>
          );
        })}
      </ul>
      <Button variant="default" onClick={() => filters.change({ columns: "", widths: "" })}>
        {t.list.usualColumns}
      </Button>
    </div>
  );
}

function WidthSlider({ column, filters }: { column: ColumnDescription; filters: Filters }): ReactNode {
  const { path, label } = column;
  // The address lags behind a key that is held, so the slider keeps its own value while it has the focus.
  const [own, setOwn] = useState<number | null>(null);
  const drawn = document.querySelector<HTMLElement>(`th[data-path="${CSS.escape(path)}"]`)?.offsetWidth;
  const set = Object.hasOwn(filters.widths, path) ? filters.widths[path] : undefined;
  return (
    <input
      type="range"
      className="width-slider"
      aria-label={toolText().columns.width(label)}
      min={COLUMN_WIDTHS.least}
      max={COLUMN_WIDTHS.most}
      step={WIDTH_STEP}
      value={own ?? set ?? drawn ?? COLUMN_WIDTHS.least}
      onBlur={() => setOwn(null)}
      onChange={({ currentTarget: { valueAsNumber: width } }) => {
        setOwn(width);
        filters.change({ widths: widthsText({ ...filters.widths, [path]: width }) });
      }}
    />
  );
}
