import { TOPICS } from "../../../common/syntax/keywords.ts";
import { type Block, blocksOf, type Heading } from "../../../common/syntax/markdown/blocks.ts";
import type { Snippet } from "../../../common/syntax/markdown/snippet.ts";
import { nameOf } from "../../rules/names.ts";
import type { Report } from "../report.ts";
import { SECTIONS } from "../sections.ts";
import { isHeader } from "./headers.ts";
import { sectionHeadings } from "./headings.ts";
import { checkPreambleBullet } from "./keys.ts";
import { readTable } from "./tables.ts";
import { hasBehaviour, isSchedulesTopic, readTopic, type Topic } from "./topic.ts";

/** The file as the language sees it: sections, their `###` topics, and those topics' keys and tables. */
export interface Outline {
  readonly title: Snippet | null;
  readonly gaps: readonly number[];
  /** Empty for a gap, and for `none`. */
  topics(section: number): readonly Topic[];
  /** Those of section 4, even if it has nothing else, since a call may use their procedures. */
  readonly workflowTopics: readonly Topic[];
}

interface Stretch {
  /** Null outside the nine. */
  readonly section: number | null;
  readonly heading: Snippet | null;
  readonly blocks: Block[];
}

const SAYS_UNKNOWN = /^[^\p{L}\p{N}]*(?:not shown|tbd|unknown)[*_` ]*(?:$|[^\p{L}\p{N} ])/iu;
const SAYS_NONE = /^[^\p{L}\p{N}]*none[*_` ]*(?:$|[^\p{L}\p{N} ])/iu;

export function readOutline(text: string, report: Report): Outline {
  const blocks = blocksOf(text, isHeader, report);
  const headings = blocks.filter((block) => block.kind === "heading");
  const starts = sectionHeadings(headings, report);
  const title = headings.find((heading) => heading.depth === 1 && !starts.has(heading));
  const sections = new Map(SECTIONS.map(({ number }): [number, Topic[]] => [number, []]));
  for (const [index, stretch] of stretchesOf(blocks, starts, title).entries()) {
    if (stretch.section === null) checkOutside(stretch, index === 0, report);
    else sections.get(stretch.section)?.push(placed(stretch, stretch.section, report));
  }
  const workflowTopics = sections.get(4) ?? [];
  const gaps: number[] = [];
  for (const [number, topics] of sections) {
    if (topics.some(hasBehaviour)) continue;
    const prose = topics
      .flatMap((topic) => topic.prose)
      .join("\n")
      .trim();
    const none = SAYS_NONE.test(prose);
    if (!none && (number !== 1 || prose === "" || SAYS_UNKNOWN.test(prose))) gaps.push(number);
    if (none || gaps.includes(number)) sections.delete(number);
  }
  return {
    title: title?.title ?? null,
    gaps,
    workflowTopics,
    topics: (section) => sections.get(section) ?? [],
  };
}

function stretchesOf(blocks: readonly Block[], starts: Map<Heading, number>, title?: Heading): Stretch[] {
  let open: Stretch = { section: null, heading: null, blocks: [] };
  const stretches = [open];
  for (const block of blocks) {
    if (block === title && stretches.length === 1) continue;
    if (block.kind === "heading" && (block.depth <= 2 || starts.has(block))) {
      open = { section: starts.get(block) ?? null, heading: null, blocks: [] };
      stretches.push(open);
    } else if (block.kind === "heading" && beginsTopic(block, open)) {
      open = { section: open.section, heading: block.title, blocks: [] };
      stretches.push(open);
    } else {
      open.blocks.push(block);
    }
  }
  return stretches;
}

function beginsTopic({ depth, title }: Heading, open: Stretch): boolean {
  // One # too few before "Starts with" is harmless, and nobody means an entity by it.
  const startsWith = open.section === 3 && nameOf(title.text) === "starts_with";
  return depth === 3 && open.section !== 1 && !startsWith;
}

function checkOutside({ heading, blocks }: Stretch, isPreamble: boolean, report: Report): void {
  for (const block of blocks) {
    if (block.kind === "bullet" && isPreamble) checkPreambleBullet(block, report);
    if (block.kind !== "grid" || !isHeader(block.header.cells)) continue;
    readTable(block, null, report);
    if (heading) report.excuse(heading.text);
  }
}

/** Reads a topic, and reports behaviour that needs a `###` of its own and has none. */
function placed({ heading, blocks }: Stretch, section: number, report: Report): Topic {
  const topic = readTopic(heading, blocks, section, report);
  if (heading && topic.damaged) report.excuse(heading.text);
  const subject = TOPICS.get(section);
  if (!subject) return topic;
  const schedules = topic.tables.filter(({ kind }) => kind === "schedules");
  const others = topic.tables.filter(({ kind }) => kind !== "schedules");
  const strays = others.splice(heading ? 1 : 0);
  topic.tables.splice(0, topic.tables.length, ...others, ...schedules);
  for (const { at } of isSchedulesTopic(topic) ? [] : schedules)
    report.add(
      "misplaced",
      at,
      "Schedules belong to no entity.",
      'Put the heading "### Schedules" above this table.',
    );
  const places = heading
    ? strays
    : [topic.entries[0], strays[0], topic.startsWith[0]?.header].filter((one) => !!one);
  const message = heading ? `This ${subject} already has such a table.` : `This belongs to no ${subject}.`;
  for (const { at } of heading ? places : places.slice(0, 1)) {
    report.add("misplaced", at, message, `Put a ### heading with the name of its ${subject} above it.`);
    topic.damaged = true;
  }
  if (places.length > 0) {
    for (const table of strays) for (const row of table.rows) report.excuse(row.at.text);
    for (const line of topic.prose) report.excuse(line);
  }
  return topic;
}
