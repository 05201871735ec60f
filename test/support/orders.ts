/** With these thresholds, each page that has a next earns its order an index. */
export const EVERY_ORDER = { rows: 1, pages: 1, milliseconds: 0 };
