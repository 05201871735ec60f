import { visibleRule } from "../../policy/mask.ts";
import type { Permit } from "../../policy/permits.ts";
import type { Abilities, ActionOffer, FieldLayout, RecordView } from "../../protocol/records.ts";
import type { Rule } from "../../rules/tree.ts";
import type { Ability } from "../../spec/model.ts";
import { onTheWire } from "../problem.ts";
import { rowsFor, verdictOn } from "../transitions.ts";
import type { LiveRecord } from "../workspace/records.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** The actor's grants of this ability whose Where is true of the record now. */
export function permitsOn(workspace: Workspace, record: LiveRecord, can: Ability): Permit[] {
  return workspace.access
    .permits(record.definition, can)
    .filter(({ where }) => workspace.holds(where, record));
}

export function pathsOf(permits: readonly Permit[]): string[] {
  const paths = new Set<string>();
  for (const { fields } of permits) for (const path of fields) paths.add(path);
  return [...paths];
}

export function offersOn(workspace: Workspace, record: LiveRecord): ActionOffer[] {
  const { workflow } = record.definition;
  if (!workflow) return [];
  return [...workflow.actions.values()].flatMap((action) => {
    const rows = rowsFor(workspace.access, action);
    const { row, refusal } =
      rows.length > 0 ? verdictOn(workspace, record, action, rows) : { row: null, refusal: null };
    if (!row) return [];
    const reason = refusal && onTheWire(workspace.model, refusal).detail;
    return { name: action.name, refusal: reason, to: row.to, asks: row.asks };
  });
}

/** All that the actor may do with a readable record. */
export interface Liberties {
  readonly writable: readonly string[];
  readonly deletable: boolean;
  readonly actions: readonly ActionOffer[];
}

export function libertiesOn(workspace: Workspace, record: LiveRecord): Liberties {
  return {
    writable: pathsOf(permitsOn(workspace, record, "update")),
    deletable: permitsOn(workspace, record, "delete").length > 0,
    actions: offersOn(workspace, record),
  };
}

export function abilitiesOf({ writable, deletable, actions }: Liberties): Abilities {
  return {
    update: writable.filter((path) => !path.includes(".")),
    delete: deletable,
    actions: actions.filter((offer) => offer.refusal === null).map((offer) => offer.name),
  };
}

/** Decides what a layout may tell of a record's fields. */
export interface Sight {
  shows(record: LiveRecord, field: string): boolean;
  /** The verdict of a `Show when` or a Required rule. */
  verdict(rule: Rule, record: LiveRecord): boolean;
}

/** A rule's verdict could give away a hidden field, so it is worked out on what the reader sees. */
export function readerSight(workspace: Workspace): Sight {
  const { access } = workspace;
  return {
    shows(record, name) {
      const field = record.definition.fields.get(name);
      return (
        field !== undefined && workspace.holds(access.readsFieldOfReadable(record.definition, field), record)
      );
    },
    verdict: (rule, record) => workspace.holds(visibleRule(access)(rule), record),
  };
}

export function viewOf(
  workspace: Workspace,
  record: LiveRecord,
  liberties: Liberties,
  sight: Sight,
): RecordView {
  const parts: Record<string, FieldLayout> = {};
  function layoutOf(holder: LiveRecord, path: string): FieldLayout {
    const hidden: string[] = [];
    const required: string[] = [];
    for (const field of holder.definition.fields.values()) {
      if (field.showWhen && !sight.verdict(field.showWhen, holder)) hidden.push(field.name);
      if (typeof field.required === "boolean" ? field.required : sight.verdict(field.required, holder)) {
        required.push(field.name);
      }
      if (field.type.kind !== "parts" || !sight.shows(holder, field.name)) continue;
      workspace.partsOf(holder, field.name).forEach((part, index) => {
        const partPath = `${path}${field.name}.${index}`;
        parts[partPath] = layoutOf(part, `${partPath}.`);
      });
    }
    return { hidden, required };
  }
  return { ...layoutOf(record, ""), writable: liberties.writable, actions: liberties.actions, parts };
}
