import type { EntityDescription } from "../../common/protocol/app.ts";
import type { FieldType } from "../../common/protocol/field-type.ts";
import type { Json, JsonObject } from "../../common/protocol/json.ts";
import { isPlainObject } from "../../common/protocol/json.ts";
import type { App } from "../data/app.ts";
import { isSame, listOf, read, recordsOf, type Values } from "../data/values.ts";
import { uiOf } from "../field-types/index.ts";

/** What the user has put in one field. */
export interface Edit {
  /** In the form that the API returns, so that a reference keeps its title and a file its name. */
  readonly value: unknown;
  /** What was typed, where that differs from the value. */
  readonly text?: string;
  /** Why the text gives no value. */
  readonly parseError?: string;
  /** The form put it there, as the default that follows from the user's other changes. */
  readonly followed?: boolean;
  /** It came from a spreadsheet's cell. Nobody is still typing it, so its error shows at once. */
  readonly pasted?: boolean;
}

/** A record or a part being edited. It holds only what the user set, so defaults stay the server's. */
export interface Draft {
  /** A stable key, which does not change when other parts are added or removed. */
  readonly key: string;
  readonly stored: Values | null;
  readonly edits: ReadonlyMap<string, Edit>;
  /** Only the lists that the user has touched. */
  readonly parts: ReadonlyMap<string, readonly Draft[]>;
  /** A part that Enter added. It is not saved unless something is put in it. */
  readonly spare?: boolean;
}

let draftsMade = 0;

export function draftOf(stored: Values | null): Draft {
  return {
    key: stored ? String(stored.id) : `new-${++draftsMade}`,
    stored,
    edits: new Map(),
    parts: new Map(),
  };
}

export function partsOf(draft: Draft, name: string): readonly Draft[] {
  return draft.parts.get(name) ?? recordsOf(read(draft.stored, name)).map(draftOf);
}

export function withEdit(draft: Draft, name: string, edit: Edit): Draft {
  return { ...draft, edits: new Map(draft.edits).set(name, edit) };
}

export function withParts(
  draft: Draft,
  name: string,
  change: (parts: readonly Draft[]) => readonly Draft[],
): Draft {
  return { ...draft, parts: new Map(draft.parts).set(name, change(partsOf(draft, name))) };
}

/** A value in the form that the API takes: references and files as their ids. */
export function wireValue(type: FieldType, value: unknown): Json {
  const item = (one: unknown): Json => (isPlainObject(one) ? String(one.id) : ((one ?? null) as Json));
  return uiOf(type).isList ? listOf(value).map(item) : item(value);
}

/** The body of a write: what the user changed and may write. A changed list of parts is sent whole. */
export function inputOf(
  app: App,
  entity: EntityDescription,
  draft: Draft,
  writable: readonly string[],
  prefix = "",
): JsonObject {
  const entries: [string, Json][] = [];
  for (const { name, type } of entity.fields) {
    if (!writable.includes(prefix + name)) continue;
    const stored = read(draft.stored, name);
    const edit = draft.edits.get(name);
    const parts = draft.parts.get(name);
    const partEntity = type.kind === "parts" && app.entity(type.entity);
    if (parts && partEntity) {
      const items = parts.map((part) => ({
        ...(part.stored && { id: part.key }),
        ...inputOf(app, partEntity, part, writable, `${prefix}${name}.`),
      }));
      if (
        !isSame(
          items,
          recordsOf(stored).map(({ id }) => ({ id })),
        )
      )
        entries.push([name, items]);
    } else if (edit && !edit.parseError) {
      const value = wireValue(type, edit.value);
      if (stored === undefined || !isSame(value, wireValue(type, stored))) entries.push([name, value]);
    }
  }
  return Object.fromEntries(entries);
}

export function isTouched(draft: Draft): boolean {
  return draft.edits.size > 0 || draft.parts.size > 0;
}

export function isUnused(part: Draft): boolean {
  return part.spare === true && !isTouched(part);
}

export function withoutUnused(draft: Draft): Draft {
  const lists = [...draft.parts].map(([name, parts]): [string, Draft[]] => [
    name,
    parts.filter((part) => !isUnused(part)).map(withoutUnused),
  ]);
  return { ...draft, parts: new Map(lists) };
}

/** Swaps a part with its neighbour. At an end of the list it does nothing. */
export function moved(parts: readonly Draft[], key: string, by: number): readonly Draft[] {
  const from = parts.findIndex((part) => part.key === key);
  const [part, other] = [parts[from], parts[from + by]];
  return part && other ? parts.map((one) => (one === part ? other : one === other ? part : one)) : parts;
}

/** Adds the stored parts on the way to a field such as `lines.0.product`, which a picker's request must hold. */
export function withPartsOn(
  input: JsonObject,
  draft: Draft,
  [name = "", at, ...rest]: readonly string[],
): JsonObject {
  const parts = partsOf(draft, name);
  const part = parts[Number(at)];
  if (!part) return input;
  const items = (read(input, name) ?? parts.map(({ key }) => ({ id: key }))) as readonly JsonObject[];
  return {
    ...input,
    [name]: items.map((item, index) => (parts[index] === part ? withPartsOn(item, part, rest) : item)),
  };
}

/** The lists of parts that an entity has, by name. */
export function partLists(app: App, entity: EntityDescription): [string, EntityDescription][] {
  return entity.fields.flatMap(({ name, type }) => {
    const partEntity = type.kind === "parts" && app.entity(type.entity);
    return partEntity ? [[name, partEntity]] : [];
  });
}
