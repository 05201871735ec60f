/** `text` is the count as the locale writes it. */
function rows(count: number, text: string): string {
  return count === 1 ? "1 row" : `${text} rows`;
}

/** Loaded with a list's menus, groups and editing, and so no part of `index.ts`. */
export const listTools = {
  columns: {
    moveDown: (column: string): string => `Move ${column} down`,
    width: (column: string): string => `Width of ${column}`,
  },
  groups: {
    by: "Group by",
    none: "No groups",
    periods: { day: "day", week: "week", month: "month", year: "year" },
    weekOf: (day: string): string => `Week of ${day}`,
    more: (shown: string, all: string): string => `Show more (${shown} of ${all} shown)`,
  },
  views: {
    none: "Save this list’s filters, order, groups and columns to come back to them.",
    shareWith: "Share with",
    nobody: "Nobody",
    everyone: "Everyone",
    shared: (role: string): string => `Shared: ${role}`,
    unshare: (name: string): string => `Stop sharing the view ${name}`,
    sharedWhy:
      "Each sees only the records that they may read. If its filter quotes a text or a record, it reaches only those who may read that.",
  },
  grid: {
    keys: "Type, or press Enter, to edit a cell. Drag or use Shift for a range to copy, paste or clear. Ctrl+Enter opens the record.",
    touch: "Tap a cell twice to edit it.",
    open: (title: string): string => `Open ${title}`,
    copied: (count: number, text: string): string => `Copied ${rows(count, text)}`,
    clear: "Clear cells",
    noClipboard: "The browser does not let this page read the clipboard. Press Ctrl+V or ⌘V in a cell.",
  },
  cell: {
    name: (field: string, title: string): string => `${field} of ${title}`,
    locked: "You cannot change this field of this record.",
  },
  paste: {
    title: "Paste",
    hint: "Rows from a spreadsheet can be pasted into a line.",
    pasted: (count: number, text: string): string => `Pasted ${rows(count, text)}.`,
    searching: "This is still being looked up.",
    locked: "This cannot be changed here.",
    oneLine: "This field takes one line of text.",
    notYesOrNo: (text: string): string => `“${text}” is neither yes nor no.`,
    noChoice: (text: string): string => `“${text}” is not one of the choices.`,
    noRecord: (text: string): string => `Nothing named “${text}” can be chosen here.`,
    ambiguous: (text: string): string => `Several records are named “${text}”. Choose one in the field.`,
    leftOut: (columns: string): string => `Left out, as it cannot be changed here: ${columns}.`,
    tooWide: "Cells beyond the last column are left out.",
    tooLong: (text: string): string => `Rows left out, as they go beyond the last one here: ${text}.`,
    tooMany: (text: string): string => `Up to ${text} rows can be pasted at once.`,
  },
  set: {
    title: "Set a field",
    heading: (field: string): string => `Set ${field}`,
    scope: "In which records",
    all: (text: string): string => `All ${text} in this list`,
    tooMany: (text: string): string =>
      `Up to ${text} records can be changed at once. Narrow the list, or import a file.`,
    preview: "Preview",
  },
  changes: {
    checking: (done: string, all: string): string => `${done} of ${all} checked`,
    planned: (due: string, all: string, refused: string): string =>
      `${due} of ${all} will change. Refused: ${refused}.`,
    save: (count: number, text: string): string =>
      count === 1 ? "Change 1 record" : `Change ${text} records`,
    same: "No change",
    stale: "Someone has changed it since, so it was left as it is.",
  },
  undo: {
    label: "Undo",
    saved: (fields: string, records: string): string => `Changed ${fields} of ${records}`,
    done: "Undone.",
  },
};
