import { isLink } from "../../common/field-types/index.ts";
import type { HeldRecords, HeldWork } from "../../common/protocol/accounts.ts";
import type { RecordValue } from "../../common/values/value.ts";
import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Entity, Field, Model } from "../../language/model/model.ts";
import {
  about,
  allOf,
  allRecords,
  anyOf,
  equal,
  FALSE,
  fieldRule,
  isFalse,
  isVariable,
  member,
  thisRecord,
  variable,
  walk,
  where,
} from "../../language/rules/build.ts";
import { bind } from "../../language/rules/scope.ts";
import type { Rule } from "../../language/rules/tree.ts";
import { recordType } from "../../language/rules/types.ts";
import { mapChildren } from "../../language/rules/walk.ts";
import {
  type Actor,
  canAct,
  type Engine,
  readWithDeadline,
  titleOf,
  type UnitOfWork,
} from "../../runtime/engine/index.ts";
import { Access } from "../../runtime/policy/access.ts";
import { visibleRule } from "../../runtime/policy/mask.ts";
import { effectiveRolesOf } from "../../runtime/policy/permits.ts";
import type { Work } from "../../runtime/storage/database.ts";
import { isOpen } from "../../runtime/storage/schema/screen-lists.ts";
import { administeredUser } from "./users.ts";

const RECORDS_SHOWN = 5;

/** The user whose work it is, in rules in which `me` is the viewer. No name in a specification has an `@`. */
const HOLDER = "@holder";
const holder = variable(HOLDER, recordType("user"));

/** A way to hold a record. The rule is about `this`. */
interface Hold {
  readonly field: string | null;
  readonly rule: Rule;
}

function aboutHolder(rule: Rule): Rule {
  return isVariable(rule, "me") ? holder : mapChildren(rule, aboutHolder);
}

function isUnfinished(entity: Entity): Rule {
  return entity.name === "user"
    ? fieldRule(thisRecord(entity.name), fieldOf(entity, "active"))
    : isOpen(entity);
}

/** A rule about `this`: whether the field, or a field of its parts, names the holder. */
function namesHolder(model: Model, entity: Entity, field: Field): Rule {
  const { type } = field;
  const value = fieldRule(thisRecord(entity.name), field);
  if (type.kind === "parts") {
    const part = entityOf(model, type.entity);
    const inPart = anyOf([...part.fields.values()].map((each) => namesHolder(model, part, each)));
    return isFalse(inPart) ? FALSE : walk("some", value, (each) => about(each, inPart));
  }
  if (field.system || !isLink(type) || type.entity !== "user") return FALSE;
  return type.kind === "many" ? member(holder, value) : equal(value, holder);
}

function holdsOn(entity: Entity, theirs: Access): Hold[] {
  const named = [...entity.fields.values()].flatMap((field) => {
    const names = namesHolder(theirs.model, entity, field);
    return isFalse(names) ? [] : { field: field.name, rule: allOf([names, isUnfinished(entity)]) };
  });
  const waiting = allOf([canAct(theirs, entity), theirs.reads(entity), isUnfinished(entity)]);
  return isFalse(waiting) ? named : [{ field: null, rule: aboutHolder(waiting) }, ...named];
}

function* workOf(unitOfWork: UnitOfWork, userId: string): Work<HeldWork> {
  const { model, access } = unitOfWork;
  const user = unitOfWork.record("user", userId);
  const roles = yield* unitOfWork.resolve(() => unitOfWork.field(user, "roles") as readonly string[]);
  const theirs = new Access(model, effectiveRolesOf(model, roles));
  const scope = bind(unitOfWork.scope, HOLDER, user);
  function find(entity: Entity, condition: Rule): Work<readonly RecordValue[]> {
    const list = where(allRecords(entity.name), condition);
    return unitOfWork.resolve(() => unitOfWork.evaluate(list, scope) as readonly RecordValue[]);
  }

  const items: HeldRecords[] = [];
  let hidden = 0;
  for (const entity of model.entities.values()) {
    const holds = entity.parent ? [] : holdsOn(entity, theirs);
    if (holds.length === 0) continue;
    const shown = new Set<RecordValue>();
    for (const { field, rule } of holds) {
      const found = yield* find(entity, allOf([access.reads(entity), visibleRule(access)(rule)]));
      if (found.length === 0) continue;
      for (const record of found) shown.add(record);
      const records = yield* unitOfWork.resolve(() =>
        found
          .slice(0, RECORDS_SHOWN)
          .map((record) => ({ id: record.id, title: titleOf(unitOfWork, record) })),
      );
      items.push({ entity: entity.name, field, count: found.length, records });
    }
    const all = yield* find(entity, anyOf(holds.map(({ rule }) => rule)));
    hidden += all.filter((record) => !shown.has(record)).length;
  }
  return { items, hidden };
}

/** What would be left without its person. An inactive user's is worked out by the roles that they still have. */
export async function heldWork(engine: Engine, actor: Actor, userId: string): Promise<HeldWork> {
  const id = await administeredUser(engine, actor, userId, "see the work that others hold");
  return readWithDeadline(engine.database, actor, () => workOf(engine.unitOfWork(actor), id));
}
