import { Button, NativeSelect, TextInput } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { IconPlus, IconSearch } from "@tabler/icons-react";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useEffect, useRef } from "react";
import type { EntityDescription } from "../../protocol/app.ts";
import { newPath } from "../data/paths.ts";
import { words } from "../words/index.ts";
import type { Filters } from "./use-filters.ts";
import "./list.css";

const SEARCH_DELAY_MS = 200;

export function NewButton({ entity }: { entity: EntityDescription }): ReactNode {
  if (!entity.can.create || entity.parent) return null;
  return (
    <Button component={Link} to={newPath(entity)} leftSection={<IconPlus size={15} />}>
      {words.list.add(entity.label)}
    </Button>
  );
}

export function Toolbar(props: {
  filters: Filters;
  states?: readonly string[];
  children?: ReactNode;
}): ReactNode {
  const { filters, states, children } = props;
  const box = useRef<HTMLInputElement>(null);
  const search = useDebouncedCallback((q: string) => filters.change({ q }), SEARCH_DELAY_MS);

  // The URL lags behind typing, so it sets the box only when the change came from elsewhere.
  useEffect(() => {
    if (box.current && box.current !== document.activeElement) box.current.value = filters.search;
  }, [filters.search]);

  return (
    <div className="toolbar row wrap">
      <TextInput
        ref={box}
        type="search"
        className="toolbar-search"
        aria-label={words.list.search}
        placeholder={words.list.search}
        leftSection={<IconSearch size={15} />}
        onChange={(event) => search(event.currentTarget.value)}
      />
      {states && (
        <NativeSelect
          aria-label={words.list.state}
          value={filters.state}
          data={[{ value: "", label: words.list.allStates }, ...states]}
          onChange={(event) => filters.change({ state: event.currentTarget.value })}
        />
      )}
      <div className="row push">{children}</div>
    </div>
  );
}
