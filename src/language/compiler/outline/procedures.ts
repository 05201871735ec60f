import { type Block, BULLET, type Passage } from "../../../common/syntax/markdown/blocks.ts";
import { plain } from "../../../common/syntax/markdown/inline.ts";
import { after, join, type Snippet, trim } from "../../../common/syntax/markdown/snippet.ts";
import type { ListItem } from "../../rules/syntax/syntax.ts";
import { isKeyBullet } from "./keys.ts";

/** A `#### To <label>` with its numbered list. It is a procedure if some `do` names it, and otherwise prose. */
export interface ProcedureBlock {
  readonly label: Snippet;
  /** The heading, and the items as written. */
  readonly blocks: Set<Block>;
  /** Which of the topic's lines of prose those are. */
  readonly proseLines: number[];
}

const NUMBERED = /^ *\d/;

function indentOf({ lines }: Passage): number {
  return lines[0]?.text.search(/\S/) ?? 0;
}

/** All numbered items up to the next heading count, so that a remark between two of them loses none. */
export function proceduresIn(blocks: readonly Block[], section: number): ProcedureBlock[] {
  if (section !== 4 && section !== 7) return [];
  const procedures: ProcedureBlock[] = [];
  let open: ProcedureBlock | null = null;
  let isInList = false;
  for (const block of blocks) {
    if (block.kind === "heading") {
      const label = after(block.title, /^to +(?=\S)/i);
      open = label && { label, blocks: new Set([block]), proseLines: [] };
      if (open) procedures.push(open);
      isInList = false;
    } else if (open && block.kind === "bullet") {
      const isItem: boolean = NUMBERED.test(block.lines[0]?.text ?? "") || (isInList && indentOf(block) > 0);
      isInList = isItem && !isKeyBullet(block, section);
      if (isInList) open.blocks.add(block);
    }
  }
  return procedures;
}

export interface ItemTree {
  /** The items' texts, one after another. */
  readonly at: Snippet;
  readonly items: readonly ListItem[];
  /** Those that stand under no item above them, and so could belong to either of two lists. */
  readonly misaligned: readonly Snippet[];
}

export function itemsOf({ blocks }: ProcedureBlock): ItemTree {
  const texts: Snippet[] = [];
  const misaligned: Snippet[] = [];
  const root: ListItem[] = [];
  const levels: { readonly indent: number; readonly items: ListItem[] }[] = [];
  let nested = root;
  let start = 0;
  for (const block of blocks) {
    if (block.kind !== "bullet") continue;
    const written = join(block.lines.map(trim), " ");
    const text = plain(after(written, BULLET) ?? written);
    const indent = indentOf(block);
    if (indent > (levels.at(-1)?.indent ?? -1)) levels.push({ indent, items: nested });
    while (levels.length > 1 && indent < (levels.at(-1)?.indent ?? 0)) levels.pop();
    if (indent > (levels.at(-1)?.indent ?? 0)) misaligned.push(text);
    nested = [];
    levels.at(-1)?.items.push({ start, end: start + text.text.length, items: nested });
    texts.push(text);
    start += text.text.length + 1;
  }
  return { at: join(texts, "\n"), items: root, misaligned };
}
