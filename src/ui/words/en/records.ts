import { inSentence } from "./grammar.ts";

export const records = {
  record: {
    edit: "Edit",
    delete: "Delete",
    deleteTitle: (title: string): string => `Delete ${title}?`,
    deleteWhy: "This cannot be undone.",
    deleted: (title: string): string => `Deleted ${title}`,
    details: "Details",
    created: (when: string, who: string | null): string =>
      who ? `Created by ${who} on ${when}` : `Created on ${when}`,
    acted: (action: string): string => `${action}: done`,
    movesTo: "Moves to",
    outOfSight: "You no longer have access to this record.",
    stale: "Someone changed this record just now. Look at it again before you go on.",
  },
  history: {
    title: "History",
    created: "created this",
    updated: "edited this",
    acted: "chose",
    actedAlone: "ran",
    system: "The system",
    visitor: "A visitor",
    timer: "A timer",
    auto: "An automatic rule",
    call: "A call to another system",
    webhook: "An incoming webhook",
    effect: "set off by another change",
    becomes: "changed to",
    added: (label: string): string => `Added ${inSentence(label)}`,
    removed: (label: string): string => `Removed ${inSentence(label)}`,
    changed: (label: string): string => `Changed ${inSentence(label)}`,
    values: "First values",
    older: "Show older",
  },
};
