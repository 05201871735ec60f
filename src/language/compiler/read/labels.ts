import { insideQuotes, plain } from "../../../common/syntax/markdown/inline.ts";
import { type Snippet, slice } from "../../../common/syntax/markdown/snippet.ts";
import { nameOf } from "../../rules/names.ts";
import type { Draft } from "../draft.ts";
import { quote } from "../report.ts";

const MAX_LABEL = 200;

export interface Label {
  readonly at: Snippet;
  readonly label: string;
  readonly name: string;
  /** The label in `(was …)`. */
  readonly was: Snippet | null;
}

function bare(written: Snippet): Snippet {
  const text = plain(written);
  return insideQuotes(text) ?? text;
}

/** Splits `New label (was Old label)`. */
export function splitLabel(written: Snippet): Label {
  const opening = written.text.endsWith(")") ? /\(was[ :]/i.exec(written.text) : null;
  const at = bare(slice(written, 0, opening?.index));
  const was = opening && bare(slice(written, opening.index + opening[0].length, written.text.length - 1));
  return { at, label: at.text.replace(/ +/g, " "), name: nameOf(at.text), was };
}

/** The name in its `(was …)`. */
export function formerNameOf({ was }: Label): string | null {
  return was && nameOf(was.text);
}

/** The labels that must differ from each other: one entity's fields, say. */
export class Namespace {
  readonly #draft: Draft;
  readonly #noun: string;
  readonly #keyOf: (label: string) => string;
  readonly #seen = new Map<string, Snippet>();

  constructor(draft: Draft, noun: string, keyOf: (label: string) => string = nameOf) {
    this.#draft = draft;
    this.#noun = noun;
    this.#keyOf = keyOf;
  }

  /** Null, and reported, if it is no label or is taken. A former label stays taken too. */
  declare(written: Snippet | null, { renamable = false } = {}): Label | null {
    const label = written && this.read(written, renamable);
    if (!label || !this.claim(label.at)) return null;
    if (label.was) this.claim(label.was);
    return label;
  }

  /** As `declare`, for a label that may be written many times. */
  read(written: Snippet, renamable: boolean): Label | null {
    const { report } = this.#draft;
    const label = splitLabel(written);
    if (this.#keyOf(label.label) === "" || label.label.length > MAX_LABEL || label.was?.text === "") {
      const suggestion = `Give it a label with a letter or digit, of ${MAX_LABEL} characters at most.`;
      report.add("bad-value", written, `${quote(written.text)} cannot name this ${this.#noun}.`, suggestion);
      return null;
    }
    if (!label.was || renamable) return label;
    const message =
      "Only an entity, field, state, choice, role, action, schedule, call or screen is renamed with (was …).";
    report.add("no-meaning", label.was, message, "Remove it: no data is kept under this label.");
    return { ...label, was: null };
  }

  claim(at: Snippet): boolean {
    return this.#draft.report.once(
      this.#seen,
      this.#keyOf(at.text),
      at,
      `The ${this.#noun} ${quote(at.text)}`,
    );
  }
}
