import { autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import type { Extension, Text } from "@codemirror/state";
import { drawSelection, EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { type RefObject, useEffect, useRef, useState } from "react";
import type { StudioDiagnostic, StudioState } from "../../../common/protocol/studio.ts";
import { STYLE_NONCE } from "../api.ts";
import { colours } from "./colours.ts";
import { completions, enterAfterWholeWord } from "./completion.ts";
import { differenceOf } from "./difference.ts";
import { FileSync, type SyncStatus } from "./file-sync.ts";
import { tableEditing } from "./tables.ts";
import { wrapping } from "./wrapping.ts";

export interface Editor {
  readonly host: RefObject<HTMLDivElement | null>;
  readonly status: SyncStatus;
  text(): string;
  /** As an edit of the author's, which can be undone. The cursor goes to it. */
  replaceAll(text: string): void;
  goTo(line: number): void;
  takeTheirs(): void;
}

function extensionsFor(current: () => StudioState, sync: () => FileSync | undefined): Extension {
  const saveNow = (): boolean => Boolean(sync()?.save());
  return [
    EditorView.cspNonce.of(STYLE_NONCE),
    EditorView.contentAttributes.of({ "aria-label": "Specification", tabindex: "0" }),
    EditorView.updateListener.of(({ docChanged }) => docChanged && sync()?.edited()),
    lintGutter(),
    lineNumbers(),
    history(),
    drawSelection(),
    highlightActiveLine(),
    colours,
    wrapping,
    enterAfterWholeWord,
    autocompletion({ override: [completions(current)], icons: false }),
    keymap.of([{ key: "Mod-s", run: saveNow }]),
    tableEditing,
    keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
  ];
}

function markOf(
  doc: Text,
  { severity, message, suggestion, line, column, length }: StudioDiagnostic,
): Diagnostic {
  const { from, to } = doc.line(Math.min(line, doc.lines));
  const start = Math.min(from + column - 1, to);
  const kind = severity === "note" ? "info" : severity;
  return {
    from: start,
    to: Math.min(start + length, to),
    severity: kind,
    message: `${message} ${suggestion}`,
  };
}

export function useEditor(state: StudioState, diagnostics: readonly StudioDiagnostic[]): Editor {
  const host = useRef<HTMLDivElement>(null);
  const parts = useRef<{ view: EditorView; sync: FileSync }>(undefined);
  const latest = useRef(state);
  latest.current = state;
  const [status, setStatus] = useState<SyncStatus>({ kind: "saved" });

  useEffect(() => {
    const { file } = latest.current;
    const extensions = extensionsFor(
      () => latest.current,
      () => parts.current?.sync,
    );
    const view = new EditorView({ parent: host.current ?? undefined, doc: file.text, extensions });
    const sync = new FileSync(view, file, setStatus);
    parts.current = { view, sync };
    const warn = (event: Event): unknown => sync.isSaved || event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => {
      removeEventListener("beforeunload", warn);
      view.destroy();
    };
  }, []);

  const { text, version, trouble } = state.file;
  useEffect(() => parts.current?.sync.receive({ text, version }), [text, version]);
  // Saves what was typed while the file could not be reached.
  useEffect(() => {
    if (!trouble) void parts.current?.sync.save();
  }, [trouble]);

  // biome-ignore lint/correctness/useExhaustiveDependencies: the editor's text may catch up with the file's later
  useEffect(() => {
    const view = parts.current?.view;
    // Otherwise the marks that are there move along with the typing, until the next save.
    if (view?.state.doc.toString() === text)
      view.dispatch(
        setDiagnostics(
          view.state,
          diagnostics.map((each) => markOf(view.state.doc, each)),
        ),
      );
  }, [text, diagnostics, status]);

  function select(view: EditorView, anchor: number): void {
    view.dispatch({
      selection: { anchor },
      effects: EditorView.scrollIntoView(anchor, { y: "start", yMargin: 80 }),
    });
    view.focus();
  }

  return {
    host,
    status,
    text: () => parts.current?.view.state.doc.toString() ?? "",
    takeTheirs: () => parts.current?.sync.takeTheirs(),
    replaceAll(next) {
      const view = parts.current?.view;
      if (!view) return;
      const changes = differenceOf(view.state.doc.toString(), next);
      view.dispatch({ changes });
      select(view, changes.from);
    },
    goTo(line) {
      const view = parts.current?.view;
      if (view) select(view, view.state.doc.line(Math.min(line, view.state.doc.lines)).from);
    },
  };
}
