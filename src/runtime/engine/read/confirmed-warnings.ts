import { isWayBack } from "../../../common/field-types/index.ts";
import { entityOf, rootOf } from "../../../language/model/lookup.ts";
import type { Entity, Field } from "../../../language/model/model.ts";
import { directReadsOf } from "../../../language/model/reads.ts";
import { isTrue } from "../../../language/rules/build.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { freeVariables } from "../../../language/rules/walk.ts";
import type { Access } from "../../policy/access.ts";
import { isGranted } from "../../policy/permits.ts";
import { warningsWithin } from "../write/warnings.ts";

// That a warning was given tells something of all that its rule reads. Whoever confirmed it has heard that already.
// Anyone else sees its code in history only if they may read all of that.

export interface HistoryReader {
  readonly access: Access;
  /** The entity of the record whose history it is, and the paths that they may read of that record. */
  readonly root: Entity;
  readonly readable: ReadonlySet<string>;
  readonly seesActor: boolean;
}

export function visibleCodes(reader: HistoryReader, codes: readonly string[]): string[] {
  const warnings = warningsWithin(reader.access.model)(reader.root);
  return codes.filter((code) => {
    const rules = warnings.flatMap(({ refusal, rule }) => (refusal.code === code ? rule : []));
    return rules.length > 0 && rules.every((rule) => readsAllOf(reader, rule));
  });
}

/** Which other records the rule reached at the time is not known, so of their entities the reader must read every record. */
function readsAllOf({ access, root, readable, seesActor }: HistoryReader, rule: Rule): boolean {
  const { model } = access;
  const { fields, tables } = directReadsOf(model, rule);
  const isAboutActor = freeVariables(rule).has("me");
  if (isAboutActor && !seesActor) return false;
  const linked = [...fields.keys()].flatMap(({ type }) =>
    "entity" in type && type.kind !== "parts" && type.kind !== "part of" ? type : [],
  );
  const others = [...tables, ...linked.map(({ entity }) => entity), ...(isAboutActor ? ["user"] : [])];
  const staysInRecord = !others.some((name) => rootOf(model, entityOf(model, name)).root === root);
  function isReadable([field, entity]: readonly [Field, Entity]): boolean {
    const { root: holder, prefix } = rootOf(model, entity);
    if (holder === root && staysInRecord) return !isGranted(field) || readable.has(prefix + field.name);
    return isTrue(access.reads(entity)) && isTrue(access.readsField(entity, field));
  }
  const listed = [
    ...tables,
    ...linked.flatMap((type) => (isWayBack(type) || type.kind === "many" ? type.entity : [])),
  ];
  return [...fields].every(isReadable) && listed.every((name) => isTrue(access.reads(entityOf(model, name))));
}
