import { memoized } from "../../../common/values/cache.ts";
import type { RecordValue, Value } from "../../../common/values/value.ts";
import { entityOf, fieldOf } from "../../../language/model/lookup.ts";
import type { Entity } from "../../../language/model/model.ts";
import { linkKindsTo } from "../../../language/model/private-links.ts";
import { readsOf } from "../../../language/model/reads.ts";
import { allOf, FALSE, isTrue, isVariable, TRUE } from "../../../language/rules/build.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { nodesOf } from "../../../language/rules/walk.ts";
import type { Access } from "../../policy/access.ts";
import { visibleRule } from "../../policy/mask.ts";
import { firstRow, type Work } from "../../storage/database.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";

// The address that a link went to is a copy of what its Email's rule read, and shows only to a reader of that.

/** Whether the reader may read whatever the rule could have read, at any time. A rule about `this`. */
function readsAllOf(access: Access, rule: Rule): Rule {
  const { model } = access;
  const always = (condition: Rule): Rule => (isTrue(condition) ? TRUE : FALSE);
  return allOf(
    nodesOf(rule).map((node) => {
      if (node.kind === "all") return always(access.reads(entityOf(model, node.entity)));
      if (node.kind !== "field") return TRUE;
      const entity = entityOf(model, node.entity);
      const field = fieldOf(entity, node.field);
      return isVariable(node.of, "this")
        ? access.readsFieldOfReadable(entity, field)
        : always(access.readsField(entity, field));
    }),
  );
}

const showsEveryAddress = memoized((access: Access) =>
  memoized((entity: Entity): Rule => {
    const rules = recipientsOf(access, entity);
    return rules.length === 0 ? FALSE : allOf(rules.map((rule) => readsAllOf(access, rule)));
  }),
);

/** A rule that reads the environment may give an address that is a secret of the server's. */
function recipientsOf({ model }: Access, entity: Entity): Rule[] {
  const rules = linkKindsTo(model, entity.name).flatMap(({ recipients }) => recipients);
  return rules.some((rule) => readsOf(model, rule).settings.size > 0) ? [] : rules;
}

function seesEmailOf(unitOfWork: UnitOfWork, user: LiveRecord): boolean {
  const entity = entityOf(unitOfWork.model, "user");
  return (
    unitOfWork.exists(user) &&
    unitOfWork.holds(unitOfWork.access.readsField(entity, fieldOf(entity, "email")), user)
  );
}

/** Whether the reader can work out for themselves that a link to the record would go to this address today. */
function seesAsRecipient(unitOfWork: UnitOfWork, record: LiveRecord, address: string): boolean {
  const { access } = unitOfWork;
  return recipientsOf(access, record.definition)
    .flatMap((rule) => [unitOfWork.evaluate(visibleRule(access)(rule), unitOfWork.about(record))].flat())
    .map((each) =>
      typeof each === "object" && each ? unitOfWork.field(each as RecordValue, "email") : (each as Value),
    )
    .some((each) => typeof each === "string" && each.trim().toLowerCase() === address);
}

/** Null if the reader may not see it, or it has been erased. `actor` is the user who held the link, if one did. */
export function* addressOfLink(
  unitOfWork: UnitOfWork,
  record: LiveRecord,
  link: string,
  actor: string | null,
): Work<string | null> {
  const row = yield* firstRow("SELECT address, holder FROM _private_link WHERE id = ?", [link]);
  if (!row) return null;
  const address = row[0] as string;
  const user = actor ?? (row[1] as string | null);
  if (unitOfWork.actor.operator || (user !== null && user === unitOfWork.me?.id)) return address;
  const shows = yield* unitOfWork.resolve(
    () =>
      (user === null || seesEmailOf(unitOfWork, unitOfWork.record("user", user))) &&
      (unitOfWork.holds(showsEveryAddress(unitOfWork.access)(record.definition), record) ||
        seesAsRecipient(unitOfWork, record, address)),
  );
  return shows ? address : null;
}
