import { compileRule } from "../../rules/evaluate.ts";
import { bind, rootScope, type World } from "../../rules/scope.ts";
import type { Rule } from "../../rules/tree.ts";
import { fieldOf } from "../../spec/lookup.ts";
import { memoized } from "../../values/cache.ts";
import { formulaValue } from "../../values/fields/index.ts";
import type { RecordValue, Value } from "../../values/value.ts";
import { LiveRecord, PastRecord } from "./records.ts";
import type { Workspace } from "./workspace.ts";

const inMemory = memoized((rule: Rule) => compileRule(rule));

/** What a rule gave for the record before the write. */
export function pastVerdict(
  workspace: Workspace,
  rule: Rule,
  past: PastRecord,
  me: LiveRecord | null = null,
): Value {
  return inMemory(rule)(
    bind(bind(rootScope(pastWorld(workspace), me?.past ?? null), "old", past), "this", past),
  );
}

/** A field as it was before the write. */
export function pastField(workspace: Workspace, past: PastRecord, name: string): Value {
  const field = fieldOf(past.present.definition, name);
  const { type, formula } = field;
  if (formula && !formula.stored) return formulaValue(type, pastVerdict(workspace, formula.rule, past));
  if (type.kind !== "referrers") return inThePast(workspace.stored(past.present, field));
  const now = workspace.field(past.present, name) as readonly RecordValue[];
  return pastMembers(workspace, type.entity, now).filter((member) =>
    [pastField(workspace, member, type.via)].flat().some((target) => (target as RecordValue)?.id === past.id),
  );
}

function inThePast(value: Value): Value {
  if (value instanceof LiveRecord) return new PastRecord(value);
  return Array.isArray(value) ? value.map(inThePast) : value;
}

/** Whatever was in a list before the write is in it now, or has been changed. */
function pastMembers(workspace: Workspace, entity: string, now: readonly RecordValue[]): PastRecord[] {
  const changed = [...workspace.touched].filter((record) => record.entity === entity);
  return [...new Set([...(now as readonly LiveRecord[]), ...changed])]
    .flatMap((record) => record.past ?? [])
    .sort((a, b) => (a.id < b.id ? -1 : 1));
}

function pastWorld(workspace: Workspace): World {
  return {
    now: workspace.now,
    timeZone: workspace.timeZone,
    field: (record, name) => workspace.field(record, name),
    all: (entity) => pastMembers(workspace, entity, workspace.all(entity)),
    record: (entity, id) => new PastRecord(workspace.record(entity, id)),
    env: (name) => workspace.env(name),
  };
}
