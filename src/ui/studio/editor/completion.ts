import {
  type Completion,
  type CompletionContext,
  type CompletionResult,
  type CompletionSource,
  closeCompletion,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { type Extension, Prec, type Text } from "@codemirror/state";
import { type Command, keymap } from "@codemirror/view";
import type { EntityOutline, FileState, RunningState, StudioState } from "../../../common/protocol/studio.ts";
import { SECTION_KEYS } from "../../../common/syntax/keywords.ts";
import { cellsOf } from "../../../common/syntax/markdown/grid.ts";
import { mailWords } from "./mail-words.ts";
import { tableAt } from "./tables.ts";
import { templateWords } from "./template-words.ts";
import {
  cellWords,
  currencyPathOf,
  currencyWords,
  isRuleCell,
  quotedWords,
  ruleWords,
} from "./vocabulary.ts";

/** Where the cursor is, in the language's terms. */
interface Place {
  /** The column's heading, or the key, in lower case. */
  readonly heading: string;
  /** The cell or value, up to the cursor. */
  readonly typed: string;
  /** What the row says that it is about. */
  readonly subject: string | undefined;
}

const PROCEDURE = /^#{4,6} +to +(.*\S)/i;

function isInProcedure(doc: Text, number: number): boolean {
  for (let above = number; above > 0; above--) {
    const { text } = doc.line(above);
    if (text.startsWith("#")) return PROCEDURE.test(text);
  }
  return false;
}

/** From the text, since a procedure that nothing uses yet is no part of what runs. */
function procedureWords(doc: Text): Completion[] {
  return [...doc.iterLines()].flatMap((line) => {
    const label = PROCEDURE.exec(line)?.[1];
    return label ? { label: `do ${label}`, detail: "procedure" } : [];
  });
}

function placeAt(doc: Text, position: number): Place | null {
  const line = doc.lineAt(position);
  const before = line.text.slice(0, position - line.from);
  const [, key, value = ""] = /^\s*[-*] +([\w -]+):(.*)$/.exec(before) ?? [];
  if (key) return { heading: key.toLowerCase(), typed: value, subject: undefined };
  const item = /^\s*\d+[.)] +(.*)$/.exec(before)?.[1];
  if (item !== undefined && isInProcedure(doc, line.number))
    return { heading: "does", typed: item, subject: undefined };
  const table = tableAt(doc, position);
  if (!table || table.caret.line < 2) return null;
  const headings = cellsOf(table.lines[0] ?? "").map(({ text }) => text.trim().toLowerCase());
  const cells = cellsOf(before.concat("x"));
  const subject = cellsOf(line.text)[headings.findIndex((each) => each === "entity" || each === "of")]?.text;
  return { heading: headings[cells.length - 1] ?? "", typed: cells.at(-1)?.text.slice(0, -1) ?? "", subject };
}

/** The entity that the row names, or else the `###` or `For` above it. */
function entityAt(
  { entities }: RunningState,
  doc: Text,
  number: number,
  subject: string | undefined,
): EntityOutline | undefined {
  let written = subject;
  for (let above = number; written === undefined && above > 0; above--)
    written = /^(?:### +|\s*- +For: *|##? )(.*)/i.exec(doc.line(above).text)?.[1];
  const wanted = written
    ?.split(/,|\(was/)[0]
    ?.trim()
    .toLowerCase();
  return entities.find(({ name, label }) => name === wanted || label.toLowerCase() === wanted);
}

function headingAbove(doc: Text, number: number): string | undefined {
  for (let above = number; above > 0; above--) {
    const heading = /^### +(.*\S)/.exec(doc.line(above).text)?.[1];
    if (heading) return heading;
  }
  return undefined;
}

/** Finds the section by the text of the saved headings, since typing has changed their line numbers. */
function sectionAt({ text, sections }: FileState, doc: Text, number: number): number {
  const saved = text.split("\n");
  for (let above = number; above > 0; above--) {
    const found = sections.find(({ lines }) => lines && saved[lines.from - 1] === doc.line(above).text);
    if (found) return found.number;
  }
  return 0;
}

const dropFinishedCompletion: Command = (view) => {
  const { state } = view;
  const { label, apply } = selectedCompletion(state) ?? {};
  const { head } = state.selection.main;
  if (label && !apply && state.sliceDoc(state.doc.lineAt(head).from, head).endsWith(label))
    closeCompletion(view);
  return false;
};

/** After a word that was typed in full, Enter means a new line. This must come before `autocompletion`. */
export const enterAfterWholeWord: Extension = Prec.highest(
  keymap.of([{ key: "Enter", run: dropFinishedCompletion }]),
);

/** Names come from the last version that ran. */
export function completions(current: () => StudioState): CompletionSource {
  return ({ state: { doc }, pos, explicit }: CompletionContext): CompletionResult | null => {
    const { running, file } = current();
    const line = doc.lineAt(pos);
    const section = sectionAt(file, doc, line.number);
    const result = (begun: string, options: Completion[]): CompletionResult | null =>
      begun === "" && !explicit ? null : { from: pos - begun.length, options };

    const key = /^- ([A-Za-z -]*)$/.exec(line.text.slice(0, pos - line.from))?.[1];
    if (key !== undefined)
      return result(key, SECTION_KEYS.get(section)?.map((label) => ({ label, apply: `${label}: ` })) ?? []);
    const inBraces = /^\s*>.*\{([^{}]*)$/.exec(line.text.slice(0, pos - line.from))?.[1];
    if (inBraces !== undefined && running && [2, 7].includes(section)) {
      const subject = running.documents.find(({ label }) => label === headingAbove(doc, line.number))?.entity;
      const { begun, options } = templateWords(
        running,
        entityAt(running, doc, line.number, subject),
        inBraces,
      );
      return { from: pos - begun.length, options };
    }
    const place = placeAt(doc, pos);
    if (!place || !running) return null;
    const { heading, typed, subject } = place;
    const entity = entityAt(running, doc, line.number, subject);
    if (heading === "type" && /^\s*money +in +/i.test(typed)) {
      const path = currencyPathOf(typed);
      const begun = path.pop() ?? "";
      return { from: pos - begun.length, options: currencyWords(running, entity, path) };
    }
    if (!isRuleCell(heading))
      return result(
        /[^,]*$/.exec(typed)?.[0].replace(/^[\s-]+/, "") ?? "",
        cellWords(running, entity, heading, section),
      );
    const quotes = typed.split('"');
    if (quotes.length % 2 === 0)
      return { from: pos - (quotes.at(-1)?.length ?? 0), options: quotedWords(running, entity) };
    const path = /[\p{L}\p{N}_.]*$/u.exec(typed)?.[0].split(".") ?? [];
    const begun = path.pop() ?? "";
    const options = ruleWords(running, entity, path);
    if (path.length === 0 && [4, 7].includes(section))
      options.push(
        ...procedureWords(doc),
        ...running.documents.map(({ name }) => ({ label: `document(${name})`, detail: "PDF" })),
      );
    if (section === 7)
      options.push(
        ...mailWords(doc, line.number, path, (rest) => ruleWords(running, entity, ["this", ...rest])),
      );
    if (path.length === 0 && section === 4 && !entity)
      options.push({ label: "scheduled", detail: "date-time" });
    return path.length > 0 ? { from: pos - begun.length, options } : result(begun, options);
  };
}
