import type { FieldType } from "../../protocol/field-type.ts";
import type { EntityShape, FieldShape, Shape } from "./shape.ts";

/** The differences that stored data might not survive, in plain words. */
export function unsafeChanges(stored: Shape, wanted: Shape): string[] {
  const wantedByName = new Map(wanted.entities.map((entity) => [entity.name, entity]));
  return stored.entities.flatMap((before) => {
    const after = wantedByName.get(before.name);
    return after ? entityChanges(before, after) : [`the entity ${before.name} is gone`];
  });
}

function entityChanges(before: EntityShape, after: EntityShape): string[] {
  const names = new Set([...before.fields, ...after.fields].map((field) => field.name));
  const fields = [...names].flatMap((name) => {
    const change = fieldChange(
      before.fields.find((field) => field.name === name),
      after.fields.find((field) => field.name === name),
    );
    return change ? [`${after.name}.${name} ${change}`] : [];
  });
  const kept = new Set(before.unique.map(String));
  // A new field is null in stored records, and nulls never clash; but a boolean is never null.
  const hasValues = (name: string): boolean =>
    before.fields.some((field) => field.name === name) ||
    after.fields.some((field) => field.name === name && field.type.kind === "boolean");
  const unique = after.unique.filter((set) => !kept.has(String(set)) && set.every(hasValues));
  return [...fields, ...unique.map((set) => `${after.name} is newly unique by ${set.join(", ")}`)];
}

function fieldChange(before: FieldShape | undefined, after: FieldShape | undefined): string | null {
  if (!after) return "is no longer stored";
  if (!before) {
    const { kind } = after.type;
    const needsValue = after.required || after.formula || kind === "sequence" || kind === "part of";
    return needsValue ? "is new, and stored records would have no value for it" : null;
  }
  if (before.formula !== after.formula) return "has another formula";
  if (after.required && !before.required) return "is newly required";
  return typeChange(before.type, after.type);
}

function typeChange(before: FieldType, after: FieldType): string | null {
  if (before.kind === after.kind && "choices" in before && "choices" in after) {
    const gone = before.choices.filter((choice) => !after.choices.includes(choice));
    return gone.length > 0 ? `no longer has ${gone.join(", ")}` : null;
  }
  return describe(before) === describe(after)
    ? null
    : `was ${describe(before)} and is now ${describe(after)}`;
}

function describe(type: FieldType): string {
  if ("entity" in type) return `${type.kind} ${type.entity}`;
  return "places" in type ? `${type.kind}(${type.places})` : type.kind;
}
