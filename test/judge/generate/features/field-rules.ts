import type { FieldKind } from "../../../../src/common/protocol/field-type.ts";
import { valueFor } from "../effects.ts";
import { addField, type Cells, type Plan, type PlannedEntity, settableFields } from "../plan.ts";
import { TEXTS } from "../productions.ts";
import { addLink, choicesOf, PLAIN_FIELDS } from "./entities.ts";
import { type Feature, factAt, personal, repeat, written } from "./feature.ts";

// Section 3: the rules of fields and entities.

const FORMULA_KINDS: readonly FieldKind[] = [
  ...(["integer", "integer", "integer", "integer", "boolean", "boolean", "reference", "reference"] as const),
  ...(["money", "text", "one of", "date", "duration"] as const),
];

/** It reads only fields that are there already, so formulas never form a cycle. */
function addFormula(plan: Plan, entity: PlannedEntity, kind = plan.dice.pick(FORMULA_KINDS)): void {
  const readsClock = plan.features.has("dates") && plan.dice.chance(0.2);
  const about = {
    kind,
    choices: choicesOf(kind),
    target: kind === "reference" || kind === "many" ? plan.anyEntity() : undefined,
  };
  const formula = written(plan, { entity, clock: readsClock }, (writer) => valueFor(writer, about));
  if (!formula) return;
  const Type = PLAIN_FIELDS.find((each) => each.kind === kind)?.type ?? kind;
  if (about.target)
    addLink(plan, entity, about.target, { kind: kind === "many" ? kind : "reference", readsClock, formula });
  else addField(entity, "f", { ...about, readsClock }, { Type, Formula: formula });
}

/** Sets a column in a few of the rows that `fits`. */
function fillColumn(
  plan: Plan,
  column: string,
  most: number,
  text: (entity: PlannedEntity, field: PlannedEntity["fields"][number], cells: Cells) => string,
): void {
  repeat(plan, 1, most, () => {
    const entity = plan.anyEntity();
    const field = plan.dice.any(
      entity.fields.filter(({ cells, kind }) => cells && kind !== "part of" && kind !== "sequence"),
    );
    if (field?.cells) field.cells[column] ||= text(entity, field, field.cells);
  });
}

/** It reads only stored fields of the record, or of those that it is part of. */
function frozenWhen(plan: Plan, entity: PlannedEntity, path = ""): string {
  const { dice } = plan;
  if (entity.parent && dice.chance(0.7))
    return frozenWhen(plan, entity.parent, `${path}${entity.parent.name}.`);
  if (entity.states.length > 0 && dice.chance(0.75)) return `(${path}state != "New")`;
  return dice.pick([
    "true",
    ...entity.fields.flatMap(({ name }) => ({ flag: `${path}flag`, n: `(${path}n > 1)` })[name] ?? []),
  ]);
}

function isSingle(kind: FieldKind): boolean {
  return !["many", "any of", "files", "file", "parts", "referrers"].includes(kind);
}

export const FIELD_RULE_FEATURES: readonly Feature[] = [
  {
    name: "trees",
    share: 0.25,
    add: (plan) =>
      repeat(plan, 1, 2, () => {
        const entity = plan.dice.pick([...plan.roots, ...plan.roots, plan.user]);
        addLink(plan, entity, entity);
      }),
  },
  {
    name: "formulas",
    share: 0.85,
    add: (plan) => repeat(plan, 2, 6, () => addFormula(plan, plan.anyEntity())),
  },
  {
    name: "totals of parts",
    share: 0.6,
    add(plan) {
      for (const { parent, name, fields } of plan.entities.toReversed()) {
        const number = fields.findLast(
          ({ kind, cells, readsClock }) => kind === "integer" && cells && !readsClock,
        );
        const Formula = plan.dice.pick([`sum(${name}s.${number?.name})`, `${name}s[1].${number?.name}`]);
        if (parent && number) addField(parent, "total", { kind: "integer" }, { Type: "integer", Formula });
      }
    },
  },
  {
    name: "Frozen when",
    share: 0.3,
    add(plan) {
      for (const entity of plan.entities) {
        const formulas = entity.fields.flatMap(({ cells }) =>
          cells?.Formula && plan.dice.chance(0.6) ? [cells] : [],
        );
        for (const cells of formulas) cells["Frozen when"] = frozenWhen(plan, entity);
      }
    },
  },
  {
    name: "list formulas",
    share: 0.2,
    add: (plan) =>
      repeat(plan, 1, 3, () => {
        const entity = plan.anyEntity();
        const count = entity.fields.length;
        addFormula(plan, entity, plan.dice.pick(["many", "many", "any of"]));
        const cells = entity.fields[count]?.cells;
        if (cells && plan.features.has("Frozen when")) cells["Frozen when"] = frozenWhen(plan, entity);
      }),
  },
  {
    name: "themes",
    share: 1,
    add(plan) {
      for (const entity of plan.entities)
        repeat(plan, 1, 3, () =>
          entity.themes.push(written(plan, { entity }, (writer) => writer.condition()) || "true"),
        );
    },
  },
  {
    name: "sequences",
    share: 0.25,
    add(plan) {
      const entity = plan.dice.pick(plan.entities.filter((each) => each !== plan.user));
      const piece = written(plan, { entity }, (writer) => writer.field(["text", "integer", "one of"]).text);
      const prefix = plan.dice.pick([
        "N",
        "{YY}{MM}{DD}",
        "{YYYY}",
        ...(piece ? [`{${piece}}`, `{${piece}}`, `{${piece}}`] : []),
      ]);
      const at = entity.states.length > 0 && plan.dice.chance(0.4) ? " at Start" : "";
      addField(entity, "number", { kind: "sequence" }, { Type: `sequence ${prefix}-{00}${at}` });
    },
  },
  {
    name: "titles",
    share: 0.3,
    add(plan) {
      const entity = plan.dice.pick(plan.roots);
      const title = plan.dice.any(
        entity.fields.filter(({ cells, kind, target }) => cells && isSingle(kind) && target !== entity),
      );
      if (title) entity.keys.push(`Title: ${title.name}`);
    },
  },
  {
    name: "plain defaults",
    share: 0.7,
    add(plan) {
      for (const { kind, cells } of plan.entities.flatMap(settableFields))
        if (kind === "integer" && plan.dice.chance(0.6)) cells.Default = plan.dice.pick(["0", "1"]);
    },
  },
  {
    name: "defaults",
    share: 0.4,
    add: (plan) =>
      fillColumn(plan, "Default", 4, (entity, field, cells) =>
        cells.Formula ? "" : written(plan, personal(plan, entity), (writer) => valueFor(writer, field)),
      ),
  },
  {
    name: "Required",
    share: 0.4,
    add: (plan) =>
      fillColumn(plan, "Required", 3, (entity, { kind, target }) => {
        if (entity === plan.user || kind === "boolean" || kind.startsWith("file")) return "";
        // The first record could not be made without another.
        const isFillable = !target || plan.entities.indexOf(target) < plan.entities.indexOf(entity);
        if (isFillable && plan.dice.chance(0.4)) return "yes";
        return factAt(plan, { ...personal(plan, entity), old: plan.dice.chance(0.2) });
      }),
  },
  {
    name: "Choose from",
    share: 0.25,
    add: (plan) =>
      fillColumn(plan, "Choose from", 8, (entity, { target }, cells) =>
        target && !cells.Formula
          ? written(plan, personal(plan, entity), (writer) =>
              writer.with({ text: "item", entity: target }).condition(),
            )
          : "",
      ),
  },
  {
    name: "Unique",
    share: 0.3,
    add(plan) {
      const entity = plan.anyEntity();
      const fields = entity.fields.filter(({ cells, kind }) => cells && isSingle(kind) && kind !== "boolean");
      const total = fields.find(({ name }) => name === "total");
      const unique = total && plan.dice.chance(0.5) ? [total] : plan.dice.some(fields, 1, 2);
      const exactly = fields.length % 3 === 0 ? "exactly " : "";
      if (unique.length > 0)
        entity.keys.push(`Unique: ${exactly}${unique.map(({ name }) => name).join(", ")}`);
    },
  },
  {
    name: "Unique formulas",
    share: 0.1,
    add(plan) {
      const entity = plan.dice.pick(plan.entities.filter((each) => each !== plan.user));
      const { name } = addField(entity, "key", { kind: "integer" }, { Type: "integer", Formula: "(n + 1)" });
      if (!entity.keys.some((key) => key.startsWith("Unique"))) entity.keys.push(`Unique: ${name}`);
    },
  },
  {
    name: "starting rows",
    share: 0.2,
    add(plan) {
      const named = new Map<PlannedEntity, string[]>();
      for (const entity of plan.roots.slice(0, plan.dice.between(1, 2))) {
        const hasWord =
          entity.fields[0]?.name === "word" && !entity.keys.some((key) => key.startsWith("Title"));
        const words = TEXTS.slice(0, plan.dice.between(1, 2));
        for (const word of words) {
          const links = settableFields(entity).flatMap(({ name, target }) => {
            const title = plan.dice.any((target && named.get(target)) ?? []);
            return title ? [[name, title]] : [];
          });
          entity.startsWith.push({
            word: hasWord ? word : "",
            n: String(plan.dice.below(4)),
            ...Object.fromEntries(links),
          });
        }
        if (hasWord) named.set(entity, words);
      }
    },
  },
];
