import { type Draft, draftOf, type Edit, isTouched, withEdit } from "../draft.ts";

/** What a paste puts into one line, by field. */
export type PastedLine = ReadonlyMap<string, Edit>;

export interface LinePaste {
  /** The line that each row goes into: those from the cursor on, and then new ones. */
  readonly lines: readonly { readonly before: Draft; readonly edits: PastedLine; readonly added: boolean }[];
}

export function planPaste(parts: readonly Draft[], from: number, rows: readonly PastedLine[]): LinePaste {
  return {
    lines: rows.map((edits, index) => {
      const part = parts[from + index];
      return { before: part ?? draftOf(null), edits, added: !part };
    }),
  };
}

export function withPaste(parts: readonly Draft[], { lines }: LinePaste): Draft[] {
  const byKey = new Map(lines.map(({ before, edits }) => [before.key, edits]));
  return [...parts, ...lines.flatMap(({ before, added }) => (added ? before : []))].map((part) =>
    [...(byKey.get(part.key) ?? [])].reduce((now, [name, edit]) => withEdit(now, name, edit), part),
  );
}

/** Takes back each cell that still holds what was pasted, and each added line in which nothing was typed since. */
export function withoutPaste(parts: readonly Draft[], { lines }: LinePaste): Draft[] {
  return parts.flatMap((part) => {
    const line = lines.find(({ before }) => before.key === part.key);
    if (!line) return part;
    const edits = new Map(part.edits);
    for (const [name, pasted] of line.edits) {
      // A cell that still awaits its search is not marked yet.
      if (edits.get(name) !== pasted && !edits.get(name)?.pasted) continue;
      const earlier = line.before.edits.get(name);
      if (earlier) edits.set(name, earlier);
      else edits.delete(name);
    }
    const restored = { ...part, edits };
    return line.added && !isTouched(restored) ? [] : restored;
  });
}

/** Puts the result of a search in its cell, unless the user has typed there meanwhile. */
export function withFound(
  parts: readonly Draft[],
  key: string,
  name: string,
  awaited: Edit,
  found: Edit,
): Draft[] {
  return parts.map((part) =>
    part.key === key && part.edits.get(name) === awaited ? withEdit(part, name, found) : part,
  );
}
