import { isLink } from "../../common/field-types/index.ts";
import { rulesOf } from "../../language/model/inventory.ts";
import { fieldOf } from "../../language/model/lookup.ts";
import type { SpecPromise } from "../../language/model/model.ts";
import { readsOf } from "../../language/model/reads.ts";
import { TRUE } from "../smt/terms.ts";
import type { Disclosure } from "../symbolic/disclosures.ts";
import { someRecord } from "../symbolic/lists.ts";
import { mayRead } from "../symbolic/policy.ts";
import { secretsOf } from "../symbolic/secrets.ts";
import type { View } from "../symbolic/view.ts";

/**
 * An id holds the time at which its record was made. So a promise that names Created at is given away by any rule that
 * reads such an id, and by any reference to such a record that the reader is shown, since history keeps its earlier values.
 */
export function disclosuresByIds(view: View, promise: SpecPromise): Disclosure[] {
  const { model } = view.context;
  const { never } = promise;
  if (never.kind !== "read" || !never.fields?.some((path) => path.split(".").at(-1) === "created_at"))
    return [];
  const hidden = secretsOf(model, promise).filter(
    ({ field }) => field?.system && field.name === "created_at",
  );
  return hidden.flatMap(({ entity: target }) => {
    const id = fieldOf(target, "id");
    const isRead = rulesOf(model).some(
      ({ place, rule }) => place !== "call" && place !== "promise" && readsOf(model, rule).fields.has(id),
    );
    const links = [...model.entities.values()].flatMap((entity) =>
      [...entity.fields.values()]
        .filter(({ type }) => isLink(type) && type.entity === target.name)
        .map((field) => ({
          name: `the time in the id that ${field.label} of ${entity.label} shows`,
          isAffected: someRecord(view, entity.name, (at, record) => mayRead(at, entity, record, field)),
        })),
    );
    return isRead ? [{ name: `a rule that reads the id of ${target.label}`, isAffected: TRUE }] : links;
  });
}
