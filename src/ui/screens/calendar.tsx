import { ActionIcon, Button, NativeSelect } from "@mantine/core";
import { useMediaQuery } from "@mantine/hooks";
import { IconChevronLeft, IconChevronRight } from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { EntityDescription, ScreenDescription } from "../../common/protocol/app.ts";
import { Refusal } from "../common/failure.tsx";
import { Loaded, LoadMore } from "../common/loaded.tsx";
import { Page } from "../common/page.tsx";
import { fieldOf, useApp } from "../data/app.ts";
import { t } from "../i18n/index.ts";
import { FeedButton } from "../link/feed-button.tsx";
import { NewButton, Toolbar } from "../list/toolbar.tsx";
import { useFilters } from "../list/use-filters.ts";
import { Agenda, Grid } from "./calendar-days.tsx";
import {
  type CalendarSource,
  entriesOf,
  type Period,
  useCalendarRecords,
  usePeriod,
} from "./use-calendar.ts";
import "./calendar.css";

interface Props {
  readonly entity: EntityDescription;
  readonly screen: ScreenDescription;
  readonly by: string;
  readonly to: string | null;
}

export function Calendar({ entity, screen, by, to }: Props): ReactNode {
  const from = fieldOf(entity, by);
  return (
    <Page
      title={screen.label}
      help={screen.help}
      tools={
        <>
          <FeedButton screen={screen.name} />
          <NewButton entity={entity} />
        </>
      }
    >
      {from ? <Days source={{ entity, screen, from, to: fieldOf(entity, to) }} /> : <Refusal denied />}
    </Page>
  );
}

function Days({ source }: { source: CalendarSource }): ReactNode {
  const app = useApp();
  const filters = useFilters(source.screen);
  const period = usePeriod();
  const { records, partial } = useCalendarRecords(source, period.days, filters.query);
  const View = useMediaQuery("(width < 48em)", false, { getInitialValueInEffect: false }) ? Agenda : Grid;
  return (
    <>
      <Toolbar filters={filters} states={source.entity.workflow?.states}>
        <PeriodPicker period={period} />
      </Toolbar>
      {partial && (
        <div className="calendar-partial row muted">
          {t.calendar.partial(app.formats.count(records.data?.length ?? 0))}
          <LoadMore query={records} />
        </div>
      )}
      <Loaded query={records}>
        {(rows) => <View source={source} period={period} entries={entriesOf(app, source, rows)} />}
      </Loaded>
    </>
  );
}

function PeriodPicker({ period }: { period: Period }): ReactNode {
  const { calendar } = t;
  const { span } = period;
  return (
    <div className="period row wrap">
      <h2 aria-live="polite">{period.title}</h2>
      <div className="row">
        <ActionIcon
          variant="default"
          size={32}
          aria-label={calendar.previous[span]}
          onClick={() => period.turn(-1)}
        >
          <IconChevronLeft size={16} />
        </ActionIcon>
        <Button variant="default" onClick={() => period.show(span, period.today)}>
          {calendar.today}
        </Button>
        <ActionIcon
          variant="default"
          size={32}
          aria-label={calendar.next[span]}
          onClick={() => period.turn(1)}
        >
          <IconChevronRight size={16} />
        </ActionIcon>
        <NativeSelect
          aria-label={calendar.span}
          value={span}
          data={Object.entries(calendar.spans).map(([value, label]) => ({ value, label }))}
          onChange={(event) => period.show(event.currentTarget.value)}
        />
      </div>
    </div>
  );
}
