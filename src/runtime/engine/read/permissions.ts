import type { Abilities, ActionOffer, FieldLayout, RecordView } from "../../../common/protocol/records.ts";
import { memoized } from "../../../common/values/cache.ts";
import { freezablesOf } from "../../../language/model/frozen.ts";
import type { Ability } from "../../../language/model/model.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { visibleRule } from "../../policy/mask.ts";
import type { Permit } from "../../policy/permits.ts";
import type { Work } from "../../storage/database.ts";
import { onTheWire } from "../problem.ts";
import { rowsFor, verdictOn } from "../transitions.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";

/** The actor's grants of this ability whose Where is true of the record now. */
export function permitsOn(unitOfWork: UnitOfWork, record: LiveRecord, can: Ability): Permit[] {
  return unitOfWork.access
    .permits(record.definition, can)
    .filter(({ where }) => unitOfWork.holds(where, record));
}

const pathsOfOne = memoized(({ fields }: Permit): readonly string[] => [...fields]);

export function pathsOf(permits: readonly Permit[]): readonly string[] {
  if (permits.length === 1) return pathsOfOne(permits[0] as Permit);
  const paths = new Set<string>();
  for (const { fields } of permits) for (const path of fields) paths.add(path);
  return [...paths];
}

export function offersOn(unitOfWork: UnitOfWork, record: LiveRecord): ActionOffer[] {
  const { workflow } = record.definition;
  if (!workflow) return [];
  return [...workflow.actions.values()].flatMap((action) => {
    const rows = rowsFor(unitOfWork.access, action);
    const { row, refusal } =
      rows.length > 0
        ? verdictOn(unitOfWork, record, action, rows, unitOfWork.me, true)
        : { row: null, refusal: null };
    if (!row) return [];
    const reason = refusal && onTheWire(unitOfWork.model, refusal).detail;
    return { name: action.name, refusal: reason, to: row.to, asks: row.asks };
  });
}

/** All that the actor may do with a readable record. */
export interface RecordPermissions {
  readonly writable: readonly string[];
  readonly deletable: boolean;
  readonly actions: readonly ActionOffer[];
}

export function permissionsOn(unitOfWork: UnitOfWork, record: LiveRecord): RecordPermissions {
  return {
    writable: pathsOf(permitsOn(unitOfWork, record, "update")),
    deletable: permitsOn(unitOfWork, record, "delete").length > 0,
    actions: offersOn(unitOfWork, record),
  };
}

export function abilitiesOf({ writable, deletable, actions }: RecordPermissions): Abilities {
  return {
    update: writable.filter((path) => !path.includes(".")),
    delete: deletable,
    actions: actions.filter((offer) => offer.refusal === null).map((offer) => offer.name),
  };
}

/** Which fields a form or page may show, and how its `Show when` and Required rules are evaluated. */
export interface FieldVisibility {
  shows(record: LiveRecord, field: string): boolean;
  /** The verdict of a `Show when` or a Required rule. */
  verdict(rule: Rule, record: LiveRecord): boolean;
}

/** A rule's verdict could give away a hidden field, so it is worked out on what the reader sees. */
export function readerVisibility(unitOfWork: UnitOfWork): FieldVisibility {
  const { access } = unitOfWork;
  return {
    shows(record, name) {
      const field = record.definition.fields.get(name);
      return (
        field !== undefined && unitOfWork.holds(access.readsFieldOfReadable(record.definition, field), record)
      );
    },
    verdict: (rule, record) => unitOfWork.holds(visibleRule(access)(rule), record),
  };
}

export function* viewOf(
  unitOfWork: UnitOfWork,
  record: LiveRecord,
  permissions: RecordPermissions,
  visibility: FieldVisibility,
): Work<RecordView> {
  const parts: Record<string, FieldLayout> = {};
  const { hidden, required, frozen } = yield* layoutWithParts(unitOfWork, record, visibility, "", parts);
  return { hidden, required, frozen, writable: permissions.writable, actions: permissions.actions, parts };
}

/** Those of its parts go into `parts`, by their paths. */
function* layoutWithParts(
  unitOfWork: UnitOfWork,
  holder: LiveRecord,
  visibility: FieldVisibility,
  path: string,
  parts: Record<string, FieldLayout>,
): Work<FieldLayout> {
  for (const { name, type } of holder.definition.fields.values()) {
    if (type.kind !== "parts") continue;
    const shown = yield* unitOfWork.resolve(() =>
      visibility.shows(holder, name) ? unitOfWork.partsOf(holder, name) : [],
    );
    for (const [index, part] of shown.entries()) {
      const partPath = `${path}${name}.${index}`;
      parts[partPath] = yield* layoutWithParts(unitOfWork, part, visibility, `${partPath}.`, parts);
    }
  }
  return yield* unitOfWork.resolve(() => layoutOf(holder, visibility));
}

function layoutOf(record: LiveRecord, visibility: FieldVisibility): FieldLayout {
  const hidden: string[] = [];
  const required: string[] = [];
  const frozen = freezablesOf(record.definition)
    .filter(({ field, when }) => visibility.shows(record, field.name) && visibility.verdict(when, record))
    .map(({ field }) => field.name);
  for (const field of record.definition.fields.values()) {
    if (field.showWhen && !visibility.verdict(field.showWhen, record)) hidden.push(field.name);
    if (typeof field.required === "boolean" ? field.required : visibility.verdict(field.required, record))
      required.push(field.name);
  }
  return { hidden, required, frozen };
}
