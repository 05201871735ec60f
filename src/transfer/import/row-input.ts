import { isReadable, notFound, quote } from "../../engine/admission.ts";
import { titleOf } from "../../engine/messages.ts";
import { Problem } from "../../engine/problem.ts";
import { type Finder, keyText } from "../../engine/read/finder.ts";
import type { LiveRecord } from "../../engine/workspace/records.ts";
import type { Workspace } from "../../engine/workspace/workspace.ts";
import type { Input } from "../../engine/write/permission.ts";
import type { Access } from "../../policy/access.ts";
import type { BuiltInCode } from "../../protocol/problems.ts";
import { entityOf, rootOf } from "../../spec/lookup.ts";
import type { Entity, Field, Model } from "../../spec/model.ts";
import type { Work } from "../../storage/database.ts";
import { visiblePath } from "../../storage/queries/record-json.ts";
import { memoized } from "../../values/cache.ts";
import { cellItems } from "../../values/cells/words.ts";
import { emptyValue, inputForm } from "../../values/fields/index.ts";
import type { Value } from "../../values/value.ts";
import type { Phrase } from "../../words/server.ts";
import { isPassedOver } from "./columns.ts";
import type { ReadRow } from "./read-row.ts";
import { ownFailure } from "./tally.ts";

export interface Job {
  readonly entity: Entity;
  readonly match: Field | null;
  readonly asIs: boolean;
  readonly finder: Finder;
  /**
   * A row may name a record that a later row makes. In the `first` round it waits for that, as in each
   * `later` one, which looks at titles too. In the `ring` round it is stored without that reference.
   */
  readonly round: "first" | "later" | "ring" | "last";
}

/** Thrown for a row that must wait, before it has changed anything. */
export class Waits {}

const visibleValue = memoized((access: Access) =>
  memoized((entity: Entity) => memoized((field: Field) => visiblePath(access, entity, [field.name]))),
);

/** The fields that only actions and effects set, unless a grant names them. */
const managedOnly = memoized((model: Model) =>
  memoized((entity: Entity) => {
    const { root, prefix } = rootOf(model, entity);
    const grants = model.grants.filter((grant) => grant.entity === root.name && grant.can !== "read");
    const isGranted = ({ name }: Field): boolean => grants.some(({ fields }) => fields.has(prefix + name));
    return new Set([...entity.fields.values()].filter((field) => field.managed && !isGranted(field)));
  }),
);

function refusal({ model }: Workspace, code: BuiltInCode, field: string, detail: Phrase): Problem {
  return new Problem([ownFailure(model, code, detail, field)]);
}

/** What the importer sees in the field. Comparing with anything else would give hidden values away. */
function seenIn(workspace: Workspace, record: LiveRecord, field: Field): Value {
  const rule = visibleValue(workspace.access)(record.definition)(field);
  return workspace.evaluate(rule, workspace.about(record)) ?? emptyValue(field.type);
}

/** The records that a cell names. `present` are those that the field has now, which their titles always name. */
export function* targetsOf(
  workspace: Workspace,
  job: Job,
  field: Field,
  cell: string | readonly string[],
  present: readonly LiveRecord[] = [],
): Work<LiveRecord[]> {
  if (!("entity" in field.type)) return [];
  const entity = entityOf(workspace.model, field.type.entity);
  const isOwn = entity === job.entity;
  function* find(text: string): Work<LiveRecord[]> {
    const kept = yield* workspace.resolve(() =>
      present.filter((each) => each.id === text || titleOf(workspace, each) === text),
    );
    if (kept.length > 0) return kept;
    const keysAlone = isOwn && job.round === "first";
    return yield* job.finder[keysAlone ? "byKey" : "find"](workspace, entity, text);
  }
  const isOne = field.type.kind !== "many" || (typeof cell === "string" && (yield* find(cell)).length > 0);
  const targets: LiveRecord[] = [];
  for (const text of typeof cell !== "string" ? cell : isOne ? [cell] : cellItems(cell)) {
    const [target, other] = yield* find(text);
    if (!target && isOwn && job.round === "ring") continue;
    if (!target && isOwn && job.round !== "last") throw new Waits();
    if (!target || other) {
      throw refusal(workspace, "INVALID", field.name, (say) =>
        other
          ? say.importing.several(quote(text), entity.plural)
          : say.importing.none(quote(text), entity.label),
      );
    }
    targets.push(target);
  }
  return targets;
}

/** The stored record that the row is about, if any. A part is matched among those of its `holder`. */
export function* existingFor(
  workspace: Workspace,
  job: Job,
  row: ReadRow,
  holder: LiveRecord | null,
): Work<LiveRecord | null> {
  const { entity, match, finder, asIs } = job;
  if (row.id !== null) {
    const record = yield* workspace.load(entity.name, row.id);
    if (yield* workspace.resolve(() => isReadable(workspace, record))) return record;
    if (asIs) return null;
    const hint = "No record has this id. Empty the cell to make a new one, or keep the id with --as-is.";
    throw refusal(
      workspace,
      "NOT_FOUND",
      "id",
      workspace.actor.operator ? hint : notFound(entity).failures[0].phrase,
    );
  }
  const cell = match && (row.values.get(match) ?? null);
  if (!match || cell === null) return null;
  const [value = cell] = yield* targetsOf(workspace, job, match, cell as string);
  const siblings =
    holder &&
    entity.parent &&
    (yield* workspace.resolve(() => workspace.partsOf(holder, entity.parent?.list ?? "")));
  const [found = null, other] = siblings
    ? yield* workspace.resolve(() =>
        siblings.filter(
          (part) => isReadable(workspace, part) && keyText(seenIn(workspace, part, match)) === keyText(value),
        ),
      )
    : yield* finder.byField(workspace, entity, match, value);
  if (!other) return found;
  throw refusal(workspace, "INVALID", match.name, (say) =>
    say.importing.several(quote(keyText(cell)), entity.plural),
  );
}

function isSame({ type }: Field, one: Value, other: Value): boolean {
  const spelled = (value: Value): string => JSON.stringify(inputForm(type, value)).normalize("NFC");
  return spelled(one) === spelled(other);
}

/** Whether a new record would come out the same without this value. */
function addsNothing({ entity, asIs }: Job, field: Field, value: Value, wasEmpty: boolean): boolean {
  if (field.type.kind === "part of") return true;
  if (field.system && field.name === "state") return wasEmpty || value === entity.workflow?.starts;
  // As is, an empty cell says that the other system had no value.
  if (wasEmpty) return !asIs || !field.default || field.required === true || field.type.kind === "boolean";
  return value === false && !field.default;
}

/** The row as the API would take it: for a stored record, only what differs. */
export function* inputOf(
  workspace: Workspace,
  job: Job,
  row: ReadRow,
  record: LiveRecord | null,
): Work<Input> {
  const { model, actor } = workspace;
  const input: Record<string, unknown> = { ...row.parts };
  for (const [field, cell] of row.values) {
    if (isPassedOver(field, job.asIs && !record)) continue;
    if (field.sequence?.at === null && cell === null && job.asIs && !record && job.round === "first") {
      // A number that is given now could be one that a later row brings.
      throw new Waits();
    }
    const present = record ? yield* workspace.resolve(() => seenIn(workspace, record, field)) : null;
    let value = cell ?? emptyValue(field.type);
    if ("entity" in field.type && cell !== null && (record || field.type.kind !== "part of")) {
      const targets = yield* targetsOf(
        workspace,
        job,
        field,
        cell as string,
        [present ?? []].flat() as LiveRecord[],
      );
      value = field.type.kind === "many" ? targets : (targets[0] ?? null);
    }
    const isNeedless = record
      ? isSame(field, present, value) || (cell === null && (field.system || field.type.kind === "part of"))
      : addsNothing(job, field, value, cell === null);
    if (isNeedless) continue;
    const needsAsIs = field.system || field.sequence || managedOnly(model)(job.entity).has(field);
    if (needsAsIs && actor.operator && !job.asIs) {
      const detail = `${field.label} is set by the app itself. To move records in from another system, use --as-is.`;
      throw refusal(workspace, "FORBIDDEN", field.name, detail);
    }
    if (field.type.kind === "part of")
      throw refusal(workspace, "FORBIDDEN", field.name, (say) => say.forbidden.write(field.label));
    input[field.name] = inputForm(field.type, value);
  }
  return input;
}
