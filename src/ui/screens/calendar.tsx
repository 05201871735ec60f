import { ActionIcon, Button } from "@mantine/core";
import { IconChevronLeft, IconChevronRight } from "@tabler/icons-react";
import { Link } from "@tanstack/react-router";
import type { CSSProperties, ReactNode } from "react";
import type { EntityDescription, FieldDescription, ScreenDescription } from "../../protocol/app.ts";
import type { RecordData } from "../../protocol/records.ts";
import { Refusal } from "../common/failure.tsx";
import { Loaded, LoadMore } from "../common/loaded.tsx";
import { Page } from "../common/page.tsx";
import { fieldOf, useApp } from "../data/app.ts";
import { rowPath } from "../data/paths.ts";
import { useRecords } from "../data/queries.ts";
import { useUrlState } from "../data/url.ts";
import { read } from "../data/values.ts";
import { NewButton, Toolbar } from "../list/toolbar.tsx";
import { allOf, useFilters } from "../list/use-filters.ts";
import { localDay } from "../values/local-time.ts";
import { titleOf } from "../values/title.ts";
import { stateTone } from "../values/tones.ts";
import { words } from "../words/index.ts";
import { addMonths, daysAround, during, firstWeekday, isMonth, isOn } from "./month.ts";
import "./calendar.css";

interface Props {
  readonly entity: EntityDescription;
  readonly screen: ScreenDescription;
}

export function Calendar({ entity, screen, by, to }: Props & { by: string; to: string | null }): ReactNode {
  const from = fieldOf(entity, by);
  return (
    <Page title={screen.label} help={screen.help} tools={<NewButton entity={entity} />}>
      {from ? (
        <Month entity={entity} screen={screen} from={from} to={fieldOf(entity, to)} />
      ) : (
        <Refusal denied />
      )}
    </Page>
  );
}

function Month({
  entity,
  screen,
  from,
  to,
}: Props & { from: FieldDescription; to?: FieldDescription }): ReactNode {
  const { formats, locale } = useApp();
  const filters = useFilters(screen);
  const [{ month: asked = "" }, change] = useUrlState();
  const today = localDay(new Date());
  const month = isMonth(asked) ? asked : today.slice(0, 7);
  const days = daysAround(month, firstWeekday(locale));
  const records = useRecords(entity.name, {
    ...filters.query,
    where: allOf(filters.query.where, during(days, from, to)),
    sort: screen.sort ? "" : from.name,
  });

  return (
    <>
      <Toolbar filters={filters} states={entity.workflow?.states}>
        <h2 aria-live="polite">{formats.day(`${month}-01`, { month: "long", year: "numeric" })}</h2>
        <ActionIcon
          variant="default"
          size={32}
          aria-label={words.calendar.previous}
          onClick={() => change({ month: addMonths(month, -1) })}
        >
          <IconChevronLeft size={16} />
        </ActionIcon>
        <Button variant="default" onClick={() => change({ month: "" })}>
          {words.calendar.today}
        </Button>
        <ActionIcon
          variant="default"
          size={32}
          aria-label={words.calendar.next}
          onClick={() => change({ month: addMonths(month, 1) })}
        >
          <IconChevronRight size={16} />
        </ActionIcon>
      </Toolbar>
      <LoadMore query={records} />
      <Loaded query={records}>
        {(rows) => (
          <div className="month">
            {days.slice(0, 7).map((day) => (
              <span key={day} className="weekday" aria-hidden>
                {formats.day(day, { weekday: "short" })}
              </span>
            ))}
            {days.map((day) => (
              <div key={day} className="day" data-outside={!day.startsWith(month) || undefined}>
                <time dateTime={day} aria-current={day === today ? "date" : undefined}>
                  <span className="day-short">{formats.day(day, { day: "numeric" })}</span>
                  <span className="day-long">
                    {formats.day(day, { weekday: "long", day: "numeric", month: "long" })}
                  </span>
                </time>
                {rows
                  .filter((row) => isOn(day, row, from, to))
                  .map((row) => (
                    <Entry key={row.id} entity={entity} screen={screen} row={row} />
                  ))}
              </div>
            ))}
            {rows.length === 0 && <p className="month-empty muted">{words.calendar.empty}</p>}
          </div>
        )}
      </Loaded>
    </>
  );
}

function Entry({ entity, screen, row }: Props & { row: RecordData }): ReactNode {
  const app = useApp();
  const shown = screen.shows.map(({ path, type }) => app.formats.value(type, read(row, path)));
  const text = shown.filter(Boolean).join(" · ") || titleOf(app, entity, row);
  const tone = entity.workflow ? stateTone(entity.workflow, row.state ?? "") : "blue";
  return (
    <Link
      to={rowPath(entity, row)}
      className="entry truncate"
      title={text}
      style={{ "--tone": `var(--${tone})` } as CSSProperties}
    >
      {text}
    </Link>
  );
}
