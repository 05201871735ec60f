import { definitionOf } from "../../../common/field-types/index.ts";
import { memoized } from "../../../common/values/cache.ts";
import { entityOf, fieldOf } from "../../../language/model/lookup.ts";
import type { Entity, Field, Path } from "../../../language/model/model.ts";
import { allOf, isFalse, isTrue, TRUE } from "../../../language/rules/build.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import type { Access } from "../../policy/access.ts";
import { showsCreator } from "../../policy/anonymity.ts";
import { tableOf } from "../schema/tables.ts";
import { indexedKind, namesOf } from "./columns.ts";
import { pathOf, piecesOf } from "./formula-pieces.ts";

/** Where in a record a word is looked for. `shows` is the rule about that record under which the reader sees it. */
export type Place = { readonly shows: Rule } & (
  | { readonly kind: "index"; readonly fields: readonly Field[] }
  | {
      readonly kind: "link";
      readonly field: Field;
      readonly target: Entity;
      readonly places: readonly Place[];
    }
  | ValuePlace
);

/** A value that no index holds, and that is tested in each row. A number or a text is then a formula's. */
export type ValuePlace = { readonly field: Field } & (
  | { readonly kind: "choices" | "date" | "boolean" }
  | { readonly kind: "number"; readonly isTitle: boolean }
  | { readonly kind: "text"; readonly sources: Sources | null }
);

/** Every word of a formula's text is among its fixed `words`, or is found in one of the `places`. */
export interface Sources {
  readonly words: string;
  readonly places: readonly Place[];
}

export interface Places {
  /** All that a row can show. */
  readonly shown: readonly Place[];
  readonly title: readonly Place[];
  /** What a search can name the record by. */
  readonly names: readonly Place[];
}

/** Under which rule a field of a record shows. */
type Shows = (entity: Entity, field: Field) => Rule;

const always: Shows = () => TRUE;

function isLive({ formula }: Field): boolean {
  return formula?.stored === false;
}

/** Puts the columns that always show into one lookup. */
function merged(places: readonly Place[]): Place[] {
  const fields = places.flatMap((place) =>
    place.kind === "index" && isTrue(place.shows) ? place.fields : [],
  );
  const others = places.filter((place) => place.kind !== "index" || !isTrue(place.shows));
  return fields.length > 0 ? [{ kind: "index", shows: TRUE, fields }, ...others] : others;
}

function placesFor(access: Access, top: Entity): Places {
  const { model } = access;

  const withCreator =
    (shows: Shows): Shows =>
    (entity, field) =>
      field.system && field.name === "created_by"
        ? allOf([shows(entity, field), showsCreator(access, entity)])
        : shows(entity, field);
  const ofReadable = withCreator((entity, field) => access.readsFieldOfReadable(entity, field));
  const ofAny = withCreator((entity, field) => access.readsField(entity, field));

  function link(field: Field, shows: Rule, placesIn: (target: Entity) => Place[]): Place[] {
    if (!("entity" in field.type) || isFalse(shows)) return [];
    const target = entityOf(model, field.type.entity);
    const places = merged(placesIn(target));
    return places.length > 0 ? [{ kind: "link", shows, field, target, places }] : [];
  }

  /** `seen` ends a circle of titles that are references. */
  function ofTitle(entity: Entity, shows: Shows, seen: readonly Entity[] = []): Place[] {
    if (entity.title === null || seen.includes(entity)) return [];
    return ofField(entity, fieldOf(entity, entity.title), shows, [...seen, entity]);
  }

  function ofField(entity: Entity, field: Field, when: Shows, seen: readonly Entity[] = []): Place[] {
    const shows = when(entity, field);
    if (isFalse(shows)) return [];
    const isTitle = entity.title === field.name;
    const indexed: Place[] = tableOf(entity).searched.includes(field)
      ? [{ kind: "index", shows, fields: [field] }]
      : [];
    const { search } = definitionOf(field.type);
    switch (search) {
      case "words":
      case "phone": {
        if (!isLive(field)) return indexed;
        const sources = sourcesOf(entity, field);
        // Only an index knows the other ways of typing a phone number, so a formula that copies one is followed.
        const copied = search === "phone" && field.formula?.frozenWhen === null && pathOf(field.formula.rule);
        const original = copied ? along(entity, copied, () => shows, always) : [];
        // Without sources, every search would work the formula out for every record.
        return sources || isTitle
          ? [...indexed, ...original, { kind: "text", shows, field, sources }]
          : indexed;
      }
      case "number":
      case "percent":
      case "hours":
        return isLive(field) ? [...indexed, { kind: "number", shows, field, isTitle }] : indexed;
      case "choices":
      case "date":
        return [{ kind: search, shows, field }];
      case "title":
        return link(field, shows, (target) => ofTitle(target, ofAny, seen));
      case "parts":
        return link(field, shows, ofPart);
      case "nothing":
        // A row shows a boolean as a mark, but a title has it as a word.
        return isTitle && field.type.kind === "boolean" ? [{ kind: "boolean", shows, field }] : [];
    }
  }

  /** A row does not show its parts, so their quantities and choices would only add matches that nobody meant. */
  function ofPart(part: Entity): Place[] {
    return [...part.fields.values()].flatMap((field) => {
      const kind = indexedKind(field);
      if (kind === "words" || kind === "phone")
        return ofField(part, field, ofReadable).filter((place) => place.kind === "index");
      const leads = "entity" in field.type && field.name !== part.parent?.field;
      return leads && !field.system && !isLive(field) ? ofField(part, field, ofReadable) : [];
    });
  }

  function along(entity: Entity, [name = "", ...rest]: Path, first: Shows, further: Shows): Place[] {
    const field = fieldOf(entity, name);
    if (rest.length === 0) return ofField(entity, field, first);
    return link(field, first(entity, field), (target) => along(target, rest, further, further));
  }

  /** They only narrow down the records in which the formula's own text is tested, so grants do not apply to them. */
  function sourcesOf(entity: Entity, field: Field): Sources | null {
    const pieces = piecesOf(model, field);
    return (
      pieces && {
        words: pieces.words,
        places: merged(pieces.paths.flatMap((path) => along(entity, path, always, always))),
      }
    );
  }

  const own = [...top.fields.values()].filter(({ system, name }) => !system || name === "state");
  const onScreens = model.screens
    .filter((screen) => screen.entity === top.name && access.holds(screen.roles))
    .flatMap((screen) => screen.shows);
  const paths = [...own.map(({ name }) => [name]), ...onScreens, ...(top.title ? [[top.title]] : [])];
  const distinct = new Map(paths.map((path) => [String(path), path]));
  return {
    shown: merged([...distinct.values()].flatMap((path) => along(top, path, ofReadable, ofAny))),
    title: merged(ofTitle(top, ofReadable)),
    names: merged(namesOf(top).flatMap((field) => ofField(top, field, ofReadable))),
  };
}

/** Of a record that the reader may read. */
export const placesOf: (access: Access) => (entity: Entity) => Places = memoized((access: Access) =>
  memoized((entity: Entity) => placesFor(access, entity)),
);
