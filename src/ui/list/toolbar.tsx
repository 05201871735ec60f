import { Button, NativeSelect, TextInput } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { IconFilter, IconPlus, IconSearch } from "@tabler/icons-react";
import { Link } from "@tanstack/react-router";
import { lazy, type ReactNode, Suspense, useEffect, useRef, useState } from "react";
import type { EntityDescription } from "../../common/protocol/app.ts";
import { useApp } from "../data/app.ts";
import { newPath } from "../data/paths.ts";
import { t } from "../i18n/index.ts";
import { Chip } from "./chip.tsx";
import type { Filters } from "./use-filters.ts";
import "./list.css";

const FilterPanel = lazy(async () => ({ default: (await import("./filter/panel.tsx")).FilterPanel }));
const RuleChip = lazy(async () => ({ default: (await import("./filter/rule-chip.tsx")).RuleChip }));

const SEARCH_DELAY_MS = 200;

export function NewButton({ entity }: { entity: EntityDescription }): ReactNode {
  if (!entity.can.create || entity.parent) return null;
  return (
    <Button component={Link} to={newPath(entity)} leftSection={<IconPlus size={15} />}>
      {t.list.add(entity.label)}
    </Button>
  );
}

export function Toolbar(props: {
  filters: Filters;
  states?: readonly string[];
  children?: ReactNode;
}): ReactNode {
  const { filters, states, children } = props;
  const { entity, query } = filters;
  const box = useRef<HTMLInputElement>(null);
  const search = useDebouncedCallback((q: string) => filters.change({ q }), SEARCH_DELAY_MS);
  const [building, setBuilding] = useState(false);
  const dashboard = useApp().screens.find(({ name }) => name === query.screen);
  const tile = dashboard?.tiles.find(({ name }) => name === query.tile);

  // The URL lags behind typing, so it sets the box only when the change came from elsewhere.
  useEffect(() => {
    if (box.current && box.current !== document.activeElement) box.current.value = filters.search;
  }, [filters.search]);

  return (
    <>
      <div className="toolbar row wrap">
        <TextInput
          ref={box}
          type="search"
          className="toolbar-search"
          aria-label={t.list.search}
          placeholder={t.list.search}
          leftSection={<IconSearch size={15} />}
          onChange={(event) => search(event.currentTarget.value)}
        />
        {states && (
          <NativeSelect
            aria-label={t.list.state}
            value={filters.state}
            data={[{ value: "", label: t.list.allStates }, ...states]}
            onChange={(event) => filters.change({ state: event.currentTarget.value })}
          />
        )}
        {entity && (
          <Button
            variant="default"
            className="tool-button"
            data-active={filters.where !== "" || undefined}
            aria-label={t.filter.title}
            aria-expanded={building}
            leftSection={<IconFilter size={15} />}
            onClick={() => setBuilding(!building)}
          >
            {t.filter.title}
          </Button>
        )}
        {query.waiting && <Chip label={t.list.waiting} onRemove={() => filters.change({ waiting: "" })} />}
        {query.tile && (
          <Chip
            label={dashboard && tile ? t.list.tile(dashboard.label, tile.label) : query.tile}
            onRemove={() => filters.change({ screen: "", tile: "" })}
          />
        )}
        {filters.where && !building && (
          <Suspense>
            <RuleChip entity={entity} rule={filters.where} onRemove={() => filters.change({ where: "" })} />
          </Suspense>
        )}
        <div className="row wrap push">{children}</div>
      </div>
      <Suspense>
        {building && entity && (
          <FilterPanel entity={entity} rule={filters.where} onChange={(where) => filters.change({ where })} />
        )}
      </Suspense>
    </>
  );
}
