import type { Key } from "../../../common/syntax/keywords.ts";
import { SECTION_KEYS } from "../../../common/syntax/keywords.ts";
import { BULLET, type Passage } from "../../../common/syntax/markdown/blocks.ts";
import { plain } from "../../../common/syntax/markdown/inline.ts";
import { after, join, type Snippet, slice, trim } from "../../../common/syntax/markdown/snippet.ts";
import { nameOf } from "../../rules/names.ts";
import { either, nearest, quote, type Report } from "../report.ts";
import { sectionName } from "../sections.ts";

export interface Entry {
  readonly key: Key;
  readonly at: Snippet;
  readonly value: Snippet;
}

interface Pair {
  readonly at: Snippet;
  readonly value: Snippet;
}

/** Up to three words and a colon, perhaps in bold or backticks. */
const PAIR = /^([*_`]{0,3})(\p{L}[\p{L}\p{N}_-]*(?: {1,3}[\p{L}\p{N}_-]+){0,2})(?:\1 ?:| ?:\1)(?!=|\/\/)/u;

function pairOf(text: Snippet): Pair | null {
  const match = PAIR.exec(text.text);
  if (!match) return null;
  const [whole, mark = "", key = ""] = match;
  return { at: slice(text, mark.length, mark.length + key.length), value: plain(slice(text, whole.length)) };
}

function squeezed(label: string): string {
  return nameOf(label).replaceAll("_", "");
}

function keyNamed(label: string, keys: readonly Key[]): Key | undefined {
  const name = squeezed(label);
  return keys.find((key) => squeezed(key) === name);
}

/** Words for people, with nothing of a rule in them. */
function readsAsSentence({ text }: Snippet): boolean {
  if (/[={}<>]|\w\(|^(?:open as |call \w+$|take \w+ on |[A-Z]+ http)/.test(text)) return false;
  return (
    /[.!?]$|^\p{Ll}+ \p{Ll}+$/u.test(text) ||
    text.split(",").some((clause) => clause.trim().split(/ +/).length >= 3)
  );
}

function contentOf(bullet: Passage): Snippet {
  const text = join(bullet.lines.map(trim), " ");
  const content = after(text, BULLET) ?? text;
  return /^`[^`:]*:[^`]+`$/.test(content.text) ? plain(content) : content;
}

export function isKeyBullet(bullet: Passage, section: number): boolean {
  const pair = pairOf(contentOf(bullet));
  return pair !== null && keyNamed(pair.at.text, SECTION_KEYS.get(section) ?? []) !== undefined;
}

function indentOf(bullet: Passage): number {
  return bullet.lines[0]?.text.search(/\S/) ?? 0;
}

/** Sorts the bullets of one list into keys and prose. A bullet that is reported is neither. */
export function readList(
  bullets: readonly Passage[],
  section: number,
  report: Report,
): { entries: Entry[]; prose: Passage[] } {
  const keys = SECTION_KEYS.get(section) ?? [];
  const items = bullets.map((bullet) => {
    const content = contentOf(bullet);
    const pair = pairOf(content);
    return { bullet, content, pair, key: pair && keyNamed(pair.at.text, keys) };
  });
  const firstKey = items.find((item) => item.key);
  const entries: Entry[] = [];
  const prose: Passage[] = [];
  for (const { bullet, content, pair, key } of items) {
    if (pair && key) {
      entries.push({ key, ...pair });
    } else if (
      pair &&
      (firstKey || nearest(pair.at.text, keys) || (pair.value.text && !readsAsSentence(pair.value)))
    ) {
      const meant = reportKey(pair.at, section, report);
      if (meant) entries.push({ key: meant, ...pair });
    } else if (
      content.text.includes(":=") ||
      (firstKey && isStrayValue(bullet, content, firstKey.bullet, keys))
    ) {
      const suggestion = 'Write "- Key: value" as one bullet, with ; between effects.';
      report.add("unknown-key", content, "This bullet looks like behaviour, but has no key.", suggestion);
    } else {
      prose.push(bullet);
    }
  }
  return { entries, prose };
}

function isStrayValue(bullet: Passage, content: Snippet, firstKey: Passage, keys: readonly Key[]): boolean {
  if (readsAsSentence(content)) return false;
  const name = nameOf(content.text);
  return indentOf(bullet) > indentOf(firstKey) || keys.some((key) => name.startsWith(`${nameOf(key)}_`));
}

/** Gives the key that was probably meant. */
function reportKey(at: Snippet, section: number, report: Report): Key | undefined {
  const keys = SECTION_KEYS.get(section) ?? [];
  for (const [home, homeKeys] of SECTION_KEYS) {
    if (!keyNamed(at.text, homeKeys)) continue;
    report.add(
      "misplaced",
      at,
      `${quote(at.text)} is a key of another section.`,
      `Move it to ${sectionName(home)}.`,
    );
    return undefined;
  }
  const asProse = "If this is help text, write it as a sentence, apart from any keys.";
  const advice =
    keys.length > 0 ? `Use ${either(keys)}. ${asProse}` : `This section takes tables. ${asProse}`;
  report.unknown("unknown-key", at, `There is no key ${quote(at.text)} in section ${section}.`, keys, advice);
  return keyNamed(nearest(at.text, keys) ?? "", keys);
}

/** A key on a line of its own that lacks its dash: reported, and then read as what was meant. */
export function readUnlistedKey(line: Snippet, section: number, report: Report): Entry | null {
  const pair = pairOf(after(line, /^ *-?/) ?? line);
  const key = pair && keyNamed(pair.at.text, SECTION_KEYS.get(section) ?? []);
  if (!pair || !key || pair.value.text === "" || readsAsSentence(pair.value)) return null;
  const message = `${key} is only read as an item of a list.`;
  report.add("broken-markdown", pair.at, message, `Begin the line with "- ${key}:".`);
  return { key, ...pair };
}

/** Above the first section, only the product's own keys look like behaviour. */
export function checkPreambleBullet(bullet: Passage, report: Report): void {
  const pair = pairOf(contentOf(bullet));
  if (!pair || !keyNamed(pair.at.text, SECTION_KEYS.get(1) ?? [])) return;
  report.add(
    "misplaced",
    pair.at,
    `${quote(pair.at.text)} is in no section.`,
    `Move it to ${sectionName(1)}.`,
  );
}
