import { quote } from "../../../client/rule-text.ts";
import type { EntityDescription, FieldDescription } from "../../../common/protocol/app.ts";

/** One way back from a record: the records of `source` whose field `via` refers to it. */
export interface Relation {
  readonly name: string;
  readonly label: string;
  readonly source: EntityDescription;
  readonly via: FieldDescription;
  /** The rule that finds them. */
  readonly where: string;
}

export function relationsOf(
  entities: readonly EntityDescription[],
  entity: EntityDescription,
  id: string,
  hidden: readonly string[] = [],
): Relation[] {
  return entity.fields.flatMap(({ name, label, type }) => {
    if (type.kind !== "referrers" || hidden.includes(name)) return [];
    const source = entities.find((other) => other.name === type.entity);
    const via = source?.can.read && source.fields.find((field) => field.name === type.via);
    if (!via) return [];
    const where =
      via.type.kind === "many" ? `${quote(id)} in ${via.name}.id` : `${via.name}.id = ${quote(id)}`;
    return { name, label, source, via, where };
  });
}

/**
 * The message of a relation that reads as a thread: its records belong to this one, have no workflow
 * or parts, and have one long text and no other name.
 */
export function messageField({
  source,
  via,
}: Pick<Relation, "source" | "via">): FieldDescription | undefined {
  if (source.workflow || source.parent || via.type.kind !== "reference" || !via.required) return undefined;
  if (source.fields.some(({ type }) => type.kind === "parts")) return undefined;
  const [message, ...others] = source.fields.filter(
    ({ type, formula }) => type.kind === "long text" && !formula,
  );
  return message && others.length === 0 && [null, message.name, via.name].includes(source.title)
    ? message
    : undefined;
}

/** Threads come first, then records that have states, then the rest. */
export function rankOf(relation: Relation): number {
  return messageField(relation) ? 0 : relation.source.workflow ? 1 : 2;
}

/**
 * Whose turn a related record is, where it is a step of this record's own workflow, as an approval is: both have
 * states, and it always names a user.
 */
export function personField(
  entity: EntityDescription,
  { source, via }: Relation,
): FieldDescription | undefined {
  if (!entity.workflow || !source.workflow || via.type.kind !== "reference" || !via.required)
    return undefined;
  return source.fields.find((field) => isUserField(field) && (field.required || field.name === source.title));
}

export function isUserField({ type, system }: FieldDescription): boolean {
  return !system && type.kind === "reference" && type.entity === "user";
}
