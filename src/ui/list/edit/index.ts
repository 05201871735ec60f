// Editing in a list is one download, so that a cell's editor is there as soon as its grid is.

export { GridTable } from "./grid-table.tsx";
export { ListEditor } from "./list-editor.tsx";
