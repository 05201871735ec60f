import { ActionIcon, Popover } from "@mantine/core";
import { IconCalendar } from "@tabler/icons-react";
import { type KeyboardEvent, type ReactNode, type RefObject, useRef, useState } from "react";
import { t } from "../i18n/index.ts";
import { DayPicker } from "./day-picker.tsx";

interface InputProps {
  readonly ref: RefObject<HTMLInputElement | null>;
  readonly rightSection: ReactNode;
  readonly "aria-keyshortcuts": string;
  onKeyDown(event: KeyboardEvent): void;
}

/** Gives a text input a calendar to pick its day from. */
export function useCalendarButton(label: string, chosen: string, onPick: (day: string) => void): InputProps {
  const ref = useRef<HTMLInputElement>(null);
  const [open, setOpen] = useState(false);

  function close(): void {
    setOpen(false);
    ref.current?.focus();
  }

  function pick(day: string): void {
    onPick(day);
    close();
  }

  return {
    ref,
    "aria-keyshortcuts": "ArrowDown",
    onKeyDown(event) {
      if (event.key !== "ArrowDown") return;
      event.preventDefault();
      setOpen(true);
    },
    rightSection: (
      <Popover
        opened={open}
        onChange={setOpen}
        position="bottom-end"
        preventPositionChangeWhenVisible={false}
        shadow="md"
        trapFocus
      >
        <Popover.Target>
          {/* Not a tab stop, which would slow typing. The down arrow opens the calendar. */}
          <ActionIcon
            variant="subtle"
            color="gray"
            tabIndex={-1}
            aria-label={t.form.calendarFor(label)}
            onClick={() => setOpen(!open)}
          >
            <IconCalendar size={15} stroke={1.7} />
          </ActionIcon>
        </Popover.Target>
        <Popover.Dropdown p="xs" onKeyDownCapture={({ key }) => key === "Escape" && close()}>
          <DayPicker chosen={chosen} onPick={pick} />
        </Popover.Dropdown>
      </Popover>
    ),
  };
}
