import { type ComboboxItem, MultiSelect, Select } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import {
  createContext,
  type FormEvent,
  type KeyboardEvent,
  type ReactNode,
  type UIEvent,
  use,
  useId,
  useState,
} from "react";
import { flushSync } from "react-dom";
import type { Choices, Reference } from "../../common/protocol/records.ts";
import { folded } from "../../common/values/text.ts";
import { messageOf } from "../common/messages.ts";
import { DATA } from "../data/api.ts";
import { listOf } from "../data/values.ts";
import { uiOf } from "../field-types/index.ts";
import { t } from "../i18n/index.ts";
import { referenceText } from "../values/reference-text.ts";
import { type FieldProps, labelling } from "./input-props.ts";
import { focusNext } from "./keys.ts";
import { holdKeysDuring } from "./type-ahead.ts";
import { useParseError } from "./use-parse-error.ts";

export type FindChoices = (
  path: string,
  search: string,
  signal: AbortSignal,
  after?: string,
) => Promise<Choices>;

/** Given by the form, which knows the record and the unsaved input that `Choose from` sees. */
export const ChoiceSource = createContext<FindChoices>(() =>
  Promise.reject(new Error("A picker needs a form above it")),
);

const SEARCH_DELAY_MS = 150;
/** Keys are held for no longer than this. */
const SEARCH_TIMEOUT_MS = 10_000;
const MORE = "more";
const LIST_HEIGHT = "13.75rem";

/** The next page is fetched once the mark is among this many last options. */
const FETCHED_AHEAD = 5;

/** The record that a text stands for: the only one with just that title, or with it in its title, or else the only match. */
function meantBy(text: string, { items, more }: Choices): Reference | undefined {
  const typed = folded(text);
  const titled = (test: (title: string) => boolean): Reference[] =>
    items.filter((item) => test(folded(referenceText(item))));
  const same = items.filter((item) => referenceText(item).toLowerCase() === text.toLowerCase());
  // Matches in the title come first, so if the page ends with another kind, it has them all.
  const inTitle = titled((title) => typed.split(/\s+/).every((word) => title.includes(word)));
  const isComplete = !more || inTitle.at(-1) !== items.at(-1);
  const [only, other] =
    [same, isComplete ? inTitle : [], more ? [] : items].find((each) => each.length > 0) ?? [];
  return other ? undefined : only;
}

/** The id of the record that the arrow keys have marked. */
function markedIn(box: HTMLInputElement): string | null {
  const option = document.getElementById(box.getAttribute("aria-activedescendant") ?? "");
  return option?.hasAttribute("data-combobox-selected") ? option.getAttribute("value") : null;
}

/** A press on the scroll bar would take it from the box, which closes the list. */
function keepFocus(event: UIEvent): void {
  event.preventDefault();
}

export function Picker({ state }: FieldProps): ReactNode {
  const find = use(ChoiceSource);
  const many = uiOf(state.field.type).isList;
  const chosen = listOf(state.value) as readonly Reference[];
  const [open, setOpen] = useState(false);
  const parseError = useParseError(state);
  // Text that is not yet a choice is part of the draft, so that a save is refused and does not pass it over.
  const typed = state.edit?.text;
  const [search] = useDebouncedValue(typed ?? "", SEARCH_DELAY_MS);
  const choices = useInfiniteQuery({
    queryKey: [DATA, "choices", useId(), search],
    queryFn: ({ signal, pageParam }) => find(state.path, search.trim(), signal, pageParam),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next,
    enabled: open,
    gcTime: 0,
    placeholderData: keepPreviousData,
  });

  // A record that is renamed between two pages can be in both.
  const offered = [
    ...new Map(choices.data?.pages.flatMap(({ items }) => items.map((item) => [item.id, item]))).values(),
  ];
  const known = new Map([...offered, ...chosen].map((reference) => [reference.id, reference]));
  const option = (reference: Reference): ComboboxItem => ({
    value: reference.id,
    label: referenceText(reference),
  });
  const more = choices.hasNextPage ? [{ value: MORE, label: t.form.narrow, disabled: true }] : [];
  const waiting = choices.isFetching
    ? t.common.loading
    : typed === undefined
      ? t.form.noChoices
      : t.list.noMatch;

  function onInput({ currentTarget: { value: text } }: FormEvent<HTMLInputElement>): void {
    if (text !== "") state.set({ value: state.value, text, parseError: t.form.notChosen });
    else state.set({ value: many ? state.value : null });
  }

  function fetchMore(): void {
    if (choices.hasNextPage && !choices.isFetching) void choices.fetchNextPage();
  }

  function onScroll({ currentTarget: list }: UIEvent): void {
    if (list.scrollHeight - list.scrollTop < 2 * list.clientHeight) fetchMore();
  }

  /** Runs before Mantine moves the mark, which from the last option would go round to the first. */
  function onKeyDownCapture(event: KeyboardEvent<HTMLInputElement>): void {
    if (event.key !== "ArrowDown" || !choices.hasNextPage) return;
    const position = offered.findIndex(({ id }) => id === markedIn(event.currentTarget));
    if (position >= offered.length - FETCHED_AHEAD) fetchMore();
    if (position === offered.length - 1) event.stopPropagation();
  }

  function take(reference: Reference): void {
    const others = chosen.filter(({ id }) => id !== reference.id);
    flushSync(() => {
      state.set({ value: many ? [...others, reference] : reference });
      setOpen(false);
    });
  }

  /** Asks afresh, since the list may still be that of an earlier search. */
  async function takeMatch(box: HTMLInputElement, { key, shiftKey }: KeyboardEvent): Promise<boolean> {
    const text = box.value;
    const found = await find(state.path, text.trim(), AbortSignal.timeout(SEARCH_TIMEOUT_MS)).catch(
      () => null,
    );
    const match = found && box.value === text ? meantBy(text.trim(), found) : undefined;
    if (match) take(match);
    if (document.activeElement !== box) return false;
    if (key === "Tab") focusNext(box, shiftKey);
    else if (!match) setOpen(true);
    return key === "Tab" || match !== undefined;
  }

  function onKeyDown(event: KeyboardEvent<HTMLInputElement>): void {
    const { key, currentTarget: box } = event;
    if ((key !== "Enter" && key !== "Tab") || event.nativeEvent.isComposing) return;
    const marked = markedIn(box);
    if (marked !== null) {
      // Mantine takes the marked option on Enter.
      const reference = known.get(marked);
      if (key === "Tab" && reference) take(reference);
    } else if (typed !== undefined) {
      event.preventDefault();
      void holdKeysDuring(takeMatch(box, event));
    }
  }

  const shared = {
    ...labelling(state),
    ...parseError,
    searchable: true,
    // Enter must be able to pass through without choosing anything.
    openOnFocus: false,
    onKeyDown,
    onKeyDownCapture,
    // The listbox itself scrolls, so that assistive tools know that the box's arrow keys move it.
    withScrollArea: false,
    styles: { options: { maxHeight: LIST_HEIGHT, overflowY: "auto" as const } },
    attributes: { options: { onScroll, onMouseDown: keepFocus } },
    placeholder: t.form.search,
    data: [...known.values()].map(option),
    // The server has done the searching; what is chosen is in `data` only so that it has a label.
    filter: () => [...offered.map(option), ...more],
    nothingFoundMessage: choices.error ? messageOf(choices.error) : waiting,
    // Mantine would put the title back on leaving the field, and so lose what was typed.
    searchValue: typed ?? (!many && chosen[0] ? referenceText(chosen[0]) : ""),
    onInput,
    dropdownOpened: open,
    onDropdownOpen: () => setOpen(true),
    onDropdownClose: () => setOpen(false),
  };

  if (many) {
    return (
      <MultiSelect
        {...shared}
        value={chosen.map(({ id }) => id)}
        onChange={(ids) => state.set({ value: ids.flatMap((id) => known.get(id) ?? []) })}
      />
    );
  }
  return (
    <Select
      {...shared}
      clearable={!state.required}
      allowDeselect={!state.required && typed === undefined}
      // Choosing the present value again is no change, but it does end the search.
      onOptionSubmit={() => typed !== undefined && state.set({ value: state.value })}
      value={chosen[0]?.id ?? null}
      onChange={(id) => state.set({ value: known.get(id ?? "") ?? null })}
    />
  );
}
