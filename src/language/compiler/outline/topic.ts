import type { Prose } from "../../../common/protocol/prose.ts";
import type { Key, TableKind } from "../../../common/syntax/keywords.ts";
import { REPEATABLE_KEYS } from "../../../common/syntax/keywords.ts";
import { type Block, type Passage, QUOTE } from "../../../common/syntax/markdown/blocks.ts";
import { type Grid, gridRow } from "../../../common/syntax/markdown/grid.ts";
import { type Snippet, slice } from "../../../common/syntax/markdown/snippet.ts";
import { nameOf } from "../../rules/names.ts";
import { proseOf } from "../prose.ts";
import { nearest, type Report } from "../report.ts";
import { checkGrid } from "./check-grid.ts";
import { isHeader } from "./headers.ts";
import { type Entry, readList, readUnlistedKey } from "./keys.ts";
import { type ProcedureBlock, proceduresIn } from "./procedures.ts";
import { type Row, readTable, type Table } from "./tables.ts";

/** What stands under one `###`, or in a section before its first. */
export interface Topic {
  readonly heading: Snippet | null;
  readonly entries: Entry[];
  readonly tables: Table[];
  readonly startsWith: Grid[];
  /** The lines of an email's or a screen's block quotes, without their marks. */
  readonly body: Snippet[];
  /** Markdown, a line an item. */
  readonly prose: string[];
  readonly procedures: readonly ProcedureBlock[];
  /** Whether a table here could not be read, so that what seems absent may not be. */
  damaged: boolean;
  /** The same, for a key. */
  hasUnknownKey: boolean;
}

export function valueOfKey(topic: Topic, key: Key): Snippet | null {
  return topic.entries.find((entry) => entry.key === key && entry.value.text !== "")?.value ?? null;
}

/** Whether the key is surely absent, and not just blank or misspelt. */
export function lacksKey(topic: Topic, key: Key): boolean {
  return !topic.hasUnknownKey && !topic.entries.some((entry) => entry.key === key);
}

export function rowsOf(topics: readonly Topic[], kind: TableKind): Row[] {
  return topics.flatMap((topic) => topic.tables).flatMap((table) => (table.kind === kind ? table.rows : []));
}

export function helpOf(topic: Topic): Prose {
  return proseOf(topic.prose.join("\n"));
}

/** An entity called Schedules shares the heading, with its own keys and table. */
export function isSchedulesTopic({ heading }: Topic): boolean {
  return heading !== null && nameOf(heading.text.replace(/\(was[ :].*/i, "")) === "schedules";
}

export function hasBehaviour(topic: Topic): boolean {
  const rows = [...topic.tables, ...topic.startsWith].some((table) => table.rows.length > 0);
  return rows || topic.entries.length > 0 || topic.damaged;
}

export function readTopic(
  heading: Snippet | null,
  blocks: readonly Block[],
  section: number,
  report: Report,
): Topic {
  const topic: Topic = {
    heading,
    entries: [],
    tables: [],
    startsWith: [],
    body: [],
    prose: [],
    procedures: proceduresIn(blocks, section),
    damaged: false,
    hasUnknownKey: false,
  };
  const procedureOf = new Map(
    topic.procedures.flatMap((each) => [...each.blocks].map((block) => [block, each])),
  );
  const others = blocks.filter((block) => block.kind === "heading" || !procedureOf.has(block));
  const notProse = readEntries(topic, others, section, report);
  const isEmail = topic.entries.some((entry) => entry.key === "Email");
  let startsWith = false;
  for (const block of blocks) {
    const firstLine = topic.prose.length;
    if (block.kind === "heading") {
      startsWith = section === 3 && isStartsWith(block.title, report);
      if (!startsWith) topic.prose.push(`### ${block.title.text}`);
    } else if (block.kind === "grid") {
      checkGrid(block, report);
      const table = startsWith ? null : readTable(block, section, report);
      if (startsWith) topic.startsWith.push(block);
      else if (table) topic.tables.push(table);
      else topic.damaged = true;
      topic.prose.push("");
    } else if (block.kind === "quote" && (isEmail || section === 2)) {
      // Under a screen it is help text too, unless the screen turns out to be a document.
      if (!isEmail) topic.prose.push(...block.lines.map(({ text }) => text));
      const [first] = block.lines;
      if (first && topic.body.length > 0) topic.body.push(slice(first, 0, 0));
      for (const line of block.lines) topic.body.push(unquoted(line));
    } else if (!notProse.has(block)) {
      if (block.kind === "quote") checkQuotedTable(block.lines.map(unquoted), report);
      for (const line of block.lines) topic.prose.push(line.text);
    }
    for (let line = firstLine; line < topic.prose.length; line++)
      procedureOf.get(block)?.proseLines.push(line);
  }
  return topic;
}

/** Fills in the topic's entries, and gives the blocks that they took. */
function readEntries(topic: Topic, blocks: readonly Block[], section: number, report: Report): Set<Block> {
  const taken = new Set<Block>();
  const seen = new Map<string, Snippet>();
  function add(entry: Entry): void {
    const { key, at, value } = entry;
    if (value.text === "") report.add("missing", at, `${key} has no value.`, "Write one after the colon.");
    if (REPEATABLE_KEYS.includes(key) || report.once(seen, key, at, `The key ${key}`))
      topic.entries.push(entry);
  }
  let list: Passage[] = [];
  for (const block of [...blocks, null]) {
    if (block?.kind === "bullet") {
      list.push(block);
      taken.add(block);
      continue;
    }
    if (list.length > 0) {
      const { entries, prose } = readList(list, section, report);
      entries.forEach(add);
      topic.hasUnknownKey ||= entries.length + prose.length < list.length;
      for (const bullet of prose) taken.delete(bullet);
      list = [];
    }
    const entry =
      block?.kind === "text" && block.lines[0] ? readUnlistedKey(block.lines[0], section, report) : null;
    if (entry) add(entry);
  }
  return taken;
}

function unquoted(line: Snippet): Snippet {
  const from = QUOTE.exec(line.text)?.[0].length ?? 0;
  return slice(line, from, Math.max(from, line.text.trimEnd().length));
}

function isStartsWith(title: Snippet, report: Report): boolean {
  if (nameOf(title.text) === "starts_with") return true;
  if (!nearest(title.text, ["Starts with"])) return false;
  report.add("unknown-table", title, "This heading names no table.", 'Did you mean "Starts with"?');
  return true;
}

export function checkQuotedTable(lines: readonly Snippet[], report: Report): void {
  const header = lines.find((line) => line.text.includes("|") && isHeader(gridRow(line).cells));
  if (!header) return;
  report.add("misplaced", header, "A table in a block quote is not read.", "Remove the > before its rows.");
  for (const line of lines) report.excuse(line.text);
}
