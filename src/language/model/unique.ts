import { allOf, allRecords, apply, equal, fieldRule, not, thisRecord, walk } from "../rules/build.ts";
import type { Rule } from "../rules/tree.ts";
import { fieldOf } from "./lookup.ts";
import type { Entity, UniqueKey } from "./model.ts";

/** Whether a Unique names this field alone. */
export function isUniqueAlone(entity: Entity, name: string): boolean {
  return entity.unique.some(({ fields }) => fields.length === 1 && fields[0] === name);
}

/** Whether any Unique ignores the case and spacing of this field. */
export function isCaseless(entity: Entity, name: string): boolean {
  return entity.unique.some(({ caseless }) => caseless.includes(name));
}

/** True of a record that shares these values with another. It is for the verifier: the engine asks an index. */
export function clashRule(entity: Entity, { fields, caseless }: Omit<UniqueKey, "line">): Rule {
  const self = thisRecord(entity.name);
  function compared(record: Rule, name: string): Rule {
    const value = fieldRule(record, fieldOf(entity, name));
    return caseless.includes(name) ? apply("caselessKey", [value], value.type) : value;
  }
  return walk("some", allRecords(entity.name), (other) =>
    allOf([
      not(equal(other, self)),
      ...fields.map((name) => equal(compared(other, name), compared(self, name))),
    ]),
  );
}
