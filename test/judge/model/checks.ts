import type { Value } from "../../../src/common/values/value.ts";
import type { Entity, Field, UniqueKey, Validation } from "../../../src/language/model/model.ts";
import { fieldRule, thisRecord } from "../../../src/language/rules/build.ts";
import type { Rule } from "../../../src/language/rules/tree.ts";
import { NULL } from "../../../src/language/rules/types.ts";
import type { Who } from "../steps.ts";
import { currencyFailure } from "./currencies.ts";
import type { Data } from "./data.ts";
import { Refused } from "./outcome.ts";
import { readsChanged } from "./reads.ts";
import { printed } from "./values.ts";
import type { Write } from "./write.ts";

// docs/language.md, sections 3 and 5. Everything is asked of every record.

/** Throws all that is wrong at the end of a write. */
export function check(write: Write): void {
  const failures: string[] = [];
  // The limit on an amount's places is a rule about the fields that lead to its currency.
  const ofFields: string[] = [];
  function fail(code: string, id: string, what: string): void {
    failures.push(code);
    if (what !== "a currency" || code !== "INVALID") ofFields.push(code);
    write.failed.push(`${code} ${id}`);
    const isElsewhere = !write.isNew(id) && !write.isUpdated(write.data.rootOf(id));
    write.events.add(`${what} refuses${isElsewhere ? " through another record" : ""}`);
    write.events.add(`refused with ${code}${isElsewhere ? " elsewhere" : ""}`);
  }
  for (const { entity, id } of write.data.rows.values()) {
    for (const field of entity.fields.values()) {
      const { name, required } = field;
      const value = write.data.get(id, name);
      const isEmpty = value === null || (Array.isArray(value) && value.length === 0);
      if (isEmpty && isRequired(write, id, field))
        fail("REQUIRED", id, required === true ? "Required" : "a Required rule");
      if (write.data.refersTo(id, field, (target) => !write.data.rows.has(target)))
        fail("IN_USE", id, "a reference");
      if (!isChoosable(write, id, field)) fail("INVALID", id, "Choose from");
      const ofCurrency = currencyFailure(write, id, field);
      if (ofCurrency) fail(ofCurrency, id, "a currency");
    }
    for (const validation of entity.validations)
      if (!validation.implied && breaks(write, id, validation))
        fail(validation.refusal.code, id, "a validation");
    if (entity.unique.some((key) => hasTwin(write.data, entity, id, key))) fail("DUPLICATE", id, "Unique");
  }
  // A validation that is On an action is asked even if that action has deleted its record.
  for (const { id, action, me } of write.taken.filter((each) => write.data.deleted.has(each.id))) {
    for (const part of write.data.withParts(id)) {
      for (const { rule, on, refusal } of part.entity.validations)
        if (on.includes(action) && write.data.evaluate(rule, write.about(part.id, me)) === false)
          fail(refusal.code, part.id, "a validation");
    }
  }
  // docs/accounts.md: no write leaves the app without an active Admin.
  if (hasActiveAdmin(write.before) && !hasActiveAdmin(write.data)) failures.push("NOT_NOW");
  // A rule about a field that is itself refused, or about a record that cannot be deleted, need not be told.
  const first = ["IN_USE", "INVALID", "REQUIRED"].find((code) => ofFields.includes(code));
  if (first) throw new Refused([first], first === "IN_USE" ? "any" : failures);
  if (failures.length > 0) throw new Refused(failures);
}

/** For a person's own create, update or action that has passed its checks. */
export function checkWarnings(write: Write, confirms: boolean): void {
  const { data, subject } = write;
  if (subject === null) return;
  const isGone = data.deleted.has(subject);
  const codes = data.withParts(subject).flatMap(({ id, entity }) =>
    entity.warnings.flatMap((warning) => {
      const isFalseFor = (me: Who): boolean => data.evaluate(warning.rule, write.about(id, me)) === false;
      const isGiven = isGone
        ? write.taken.some(
            (each) => each.id === subject && warning.on.includes(each.action) && isFalseFor(each.me),
          )
        : breaks(write, id, warning);
      return isGiven ? warning.refusal.code : [];
    }),
  );
  if (codes.length === 0) return;
  write.events.add(confirms ? "a warning is confirmed" : "a warning refuses");
  if (!confirms) throw new Refused(codes);
}

function hasActiveAdmin(data: Data): boolean {
  const isAdmin = (id: string): boolean => (data.get(id, "roles") as string[]).includes("Admin");
  return data.all("user").some(({ id }) => data.get(id, "active") === true && isAdmin(id));
}

function isChoosable(write: Write, id: string, { name, chooseFrom }: Field): boolean {
  if (!chooseFrom) return true;
  const held = write.isNew(id) ? [] : write.before.records(id, name).map((each) => each.id);
  const added = write.data.records(id, name).filter((each) => !held.includes(each.id));
  return added.every((item) => write.data.holds(chooseFrom, { ...write.about(id, write.meFor(id)), item }));
}

/** Whether the write has to answer for a rule that is false. It always has if it turned it false. */
function isAnswerable(write: Write, id: string, ...rules: Rule[]): boolean {
  const all: Rule = { kind: "list", items: rules, type: NULL };
  return write.isNew(id) || readsChanged(all, id, write.before, write.data);
}

function isRequired(write: Write, id: string, field: Field): boolean {
  const { required } = field;
  if (required === false) return false;
  const itself = fieldRule(thisRecord(write.data.row(id).entity.name), field);
  if (required === true) return isAnswerable(write, id, itself);
  return (
    write.data.holds(required, write.about(id, write.meFor(id))) && isAnswerable(write, id, itself, required)
  );
}

function breaks(write: Write, id: string, { rule, on }: Validation): boolean {
  const isFalseFor = (me: Who): boolean => write.data.evaluate(rule, write.about(id, me)) === false;
  if (on.length === 0) return isFalseFor(write.meFor(id)) && isAnswerable(write, id, rule);
  const root = write.data.rootOf(id);
  const operation = write.isNew(id) ? "create" : write.isUpdated(id) ? "update" : "";
  return (
    (on.includes(operation) && isFalseFor(write.meFor(id))) ||
    write.taken.some((taking) => taking.id === root && on.includes(taking.action) && isFalseFor(taking.me))
  );
}

function hasTwin(data: Data, entity: Entity, id: string, { fields: names, caseless }: UniqueKey): boolean {
  const compared = (name: string, value: Value): Value =>
    caseless.includes(name) && value !== null
      ? (value as string).normalize("NFD").toUpperCase().trim().split(/\s+/).join(" ")
      : value;
  const key = (each: string): string => printed(names.map((name) => compared(name, data.get(each, name))));
  if (names.some((name) => data.get(id, name) === null)) return false;
  return data.all(entity.name).some((other) => other.id !== id && key(other.id) === key(id));
}
