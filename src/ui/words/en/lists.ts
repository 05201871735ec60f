import { inSentence } from "./grammar.ts";

export const lists = {
  list: {
    search: "Search",
    state: "Filter by state",
    tools: "Actions",
    allStates: "All states",
    add: (label: string): string => `New ${inSentence(label)}`,
    count: (count: number, text: string): string => (count === 1 ? "1 record" : `${text} records`),
    empty: (plural: string): string => `No ${inSentence(plural)} here`,
    emptyWhy: "They will appear here as soon as there are any.",
    noMatch: "No matches",
    noMatchWhy: "Try other words, or clear the filters.",
    clear: "Clear filters",
  },
};
