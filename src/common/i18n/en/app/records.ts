import { inSentence } from "./grammar.ts";

const either = new Intl.ListFormat("en", { type: "disjunction" });
const series = new Intl.ListFormat("en", { type: "unit" });

export const records = {
  record: {
    changedMeanwhile: "This record has changed in the meantime",
    confirmAgain: "Nothing was done. Confirm again if you still want to go on.",
    edit: "Edit",
    delete: "Delete",
    deleteTitle: (title: string): string => `Delete ${title}?`,
    deleteWhy: "This cannot be undone.",
    deleted: (title: string): string => `Deleted ${title}`,
    details: "Details",
    frozen: "Frozen: it no longer follows other changes",
    created: (when: string, who: string | null): string =>
      who ? `Created by ${who} on ${when}` : `Created on ${when}`,
    acted: (action: string): string => `${action}: done`,
    movesTo: (state: string): string => `Moves to ${state}`,
    goBack: "Go back",
    more: "More",
    duplicate: "Duplicate",
    outOfSight: (done: string): string => `${done}. You no longer have access to this record.`,
    stale: "Someone changed this record just now. Look at it again before you go on.",
  },
  workflow: {
    title: "Workflow",
    picture: (start: string): string =>
      `A diagram of the states, beginning with ${start}. Its steps follow as a table.`,
    position: (state: string, path: readonly string[]): string =>
      path.length > 0
        ? `The state is ${state}. The path so far: ${series.format(path)}.`
        : `The state is ${state}.`,
    arrow: (actions: readonly string[], from: string, to: string): string =>
      `${either.format(actions)}: from ${from} to ${to}`,
    steps: "All steps",
    key: "No person chooses a dashed arrow. A state with round ends is final.",
    markedKey:
      "Bold arrows are the path so far or, in amber, a running timer. No person chooses a dashed arrow. A state with round ends is final.",
    columns: { from: "From", action: "Action", to: "To", by: "Taken by" },
    stays: "The same state",
    takenBy: { roles: "A person", timer: "A timer", auto: "An automatic rule", effect: "Another change" },
  },
  unsent: {
    waiting: (mail: string): string => `The mail “${mail}” has not gone yet.`,
    retrying: (mail: string): string => `The mail “${mail}” has not gone yet. It will be tried again.`,
    failed: (mail: string): string => `The mail “${mail}” did not go: it could not be delivered.`,
    skipped: (mail: string): string => `The mail “${mail}” did not go: it has no recipient.`,
    cancelled: (mail: string): string => `The mail “${mail}” did not go: it was cancelled.`,
  },
  related: {
    waitingFor: (names: string): string => `Waiting for ${names}`,
    add: (label: string): string => `Add ${inSentence(label)}`,
    added: (label: string): string => `${label} added`,
    box: (label: string): string => `New ${inSentence(label)}`,
    moreFields: "More fields",
    noAuthor: "No named author",
    actionsOf: (title: string): string => `Actions for ${title}`,
    noActions: "You have no action to take on this now.",
  },
  comments: {
    onlyReadersTold: "Someone you mention is told only if they can read this comment.",
    box: "Comment",
    placeholder: "Write a comment. Type @ to mention someone.",
    allReaders: (roles: string): string =>
      `Everyone who can read this record will see it${roles && ` (${roles})`}.`,
    someReaders: (roles: string): string =>
      `Only those who can read all that you can of this record will see it${roles && ` (${roles})`}.`,
    hiddenFrom: (roles: string): string => `Hidden from: ${roles}.`,
    roles: { Member: "other users", Anyone: "visitors who are not signed in" },
    share: "Share with everyone who can read this record",
    restricted: "Not shown to every reader",
    mention: "Mention someone",
    people: "People to mention",
    send: "Post comment",
    wrote: (who: string): string => `${who} commented`,
    remove: "Remove comment",
    removeTitle: "Remove your comment?",
    removed: "Comment removed",
  },
  previews: {
    title: "Previews",
    open: (name: string): string => `Preview ${name}`,
    previous: "Previous file",
    next: "Next file",
    download: "Download",
    cannotShow: "This browser cannot show this file here.",
  },
  print: {
    open: "Print view",
    print: "Print",
    back: "Back to the record",
    contents: "On the page",
    kept: "This browser keeps your choice for records of this kind.",
  },
  history: {
    title: "History",
    created: (who: string): string => `${who} created this`,
    updated: (who: string): string => `${who} edited this`,
    acted: (who: string, action: string): string => `${who} chose ${action}`,
    actedAlone: (who: string, action: string): string => `${who} ran ${action}`,
    system: "The system",
    visitor: "A visitor",
    someone: "Someone",
    timer: "A timer",
    auto: "An automatic rule",
    call: "A call to another system",
    schedule: (label: string): string => `The schedule “${label}”`,
    mail: "An incoming mail",
    webhook: "An incoming webhook",
    effect: "set off by another change",
    link: "by private link",
    mcp: "through an assistant (MCP)",
    import: "by import",
    becomes: "changed to",
    added: (label: string, title: string): string => `Added ${inSentence(label)} ${title}`,
    removed: (label: string, title: string): string => `Removed ${inSentence(label)} ${title}`,
    changed: (label: string, title: string): string => `Changed ${inSentence(label)} ${title}`,
    values: "First values",
    older: "Show older",
  },
};
