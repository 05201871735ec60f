import type { Extension, Range } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";

const TABLE_ROW = Decoration.line({ class: "table-row" });

/** Prose wraps. A table's rows do not, so that its columns stay in line. */
export const wrapping: Extension = [
  EditorView.lineWrapping,
  EditorView.decorations.compute(["doc"], ({ doc }) => {
    const rows: Range<Decoration>[] = [];
    let start = 0;
    for (const line of doc.iterLines()) {
      if (/^\s*\|/.test(line)) rows.push(TABLE_ROW.range(start));
      start += line.length + 1;
    }
    return Decoration.set(rows);
  }),
];
