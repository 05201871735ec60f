import { choicesOfType, holdsList } from "../../common/field-types/index.ts";
import { readInput } from "../../common/field-types/values.ts";
import { fieldOf, rootOf } from "../../language/model/lookup.ts";
import type { Entity, Field, StartingRow } from "../../language/model/model.ts";
import { isVariable } from "../../language/rules/build.ts";
import type { Rule } from "../../language/rules/tree.ts";
import { nodesOf } from "../../language/rules/walk.ts";
import { FALSE, numeral, type Term, TRUE } from "../smt/terms.ts";
import { causeFor } from "../symbolic/causes.ts";
import { known, NONE, type Sym, type SymbolicContext } from "../symbolic/context.ts";
import { fillDefaults } from "../symbolic/effects.ts";
import { cellOf, emptySym, Heap, unknownCell } from "../symbolic/heap.ts";
import { runOnCreate } from "../symbolic/input.ts";
import { recordsOf } from "../symbolic/lists.ts";
import { forEach } from "../symbolic/loops.ts";
import { columnsOf, storedFields, type Write } from "../symbolic/write.ts";

/** A new database. A part that does not exist has any parent already. */
export function emptyHeap(context: SymbolicContext): Heap {
  return Heap.of(context, (column) =>
    column.field?.type.kind === "part of" ? unknownCell(context, column) : cellOf(() => emptySym(column)),
  );
}

/** The counterpart of the engine's `storeStartingRows`. Each row's identity is its place in its table. */
export function storeStartingRows(write: Write): void {
  const { context } = write;
  const { terms, model } = context;
  const nesting = (entity: Entity): number => rootOf(model, entity).prefix.length;
  const entities = [...model.entities.values()]
    .filter(({ startsWith }) => startsWith.length > 0)
    .sort((a, b) => nesting(a) - nesting(b));
  const isRow = (id: Term, place: number): Term => terms.equal(id, numeral(place + 1));
  const isGiven = ({ startsWith }: Entity, { name }: Field, id: Term): Term =>
    terms.or(
      ...startsWith.map((row, place) =>
        Object.hasOwn(row.values, name) || row.references.has(name) ? isRow(id, place) : FALSE,
      ),
    );

  for (const entity of entities) {
    const exists = (id: Term): Term => terms.between(id, 1, entity.startsWith.length);
    write.make(entity, exists, NONE);
    for (const field of storedFields(entity).filter(({ type }) => type.kind !== "part of")) {
      for (const [index, column] of columnsOf(context, entity.name, field).entries()) {
        const any = write.anyIn(column);
        const valueAt = (id: Term): Sym =>
          entity.startsWith.reduce(
            (rest, row, place) =>
              context.choose(
                isRow(id, place),
                cellIn(context, row, field, index) ?? known(any(id).value),
                rest,
              ),
            emptySym(column),
          );
        write.change(column, (id) => isGiven(entity, field, id), valueAt);
        // What a Default finds in other rows depends on the order in which they are filled.
        if (field.default && !isOwn(entity, field.default))
          write.change(
            column,
            (id) => terms.and(exists(id), terms.not(isGiven(entity, field, id))),
            write.anyIn(column),
          );
      }
    }
  }
  const isDue = (entity: Entity, field: Field, id: Term): Term =>
    field.default && isOwn(entity, field.default) ? terms.not(isGiven(entity, field, id)) : FALSE;
  for (const entity of entities) {
    forEach(write, recordsOf(write.view(), entity.name), TRUE, (round, guard, { sym }) =>
      fillDefaults(round, entity, sym.value, causeFor(NONE, guard), { listed: write.heap, isDue }),
    );
  }
  runOnCreate(write, entities, causeFor(NONE));
}

/** Whether it reads no field but the row's own, and of those none that is left unknown. */
function isOwn(entity: Entity, rule: Rule): boolean {
  return nodesOf(rule).every((node) => {
    if (node.kind !== "field") return node.kind !== "all";
    const field = isVariable(node.of, "this") ? fieldOf(entity, node.field) : null;
    return (
      field !== null &&
      !field.formula &&
      !holdsList(field.type) &&
      (!field.default || isOwn(entity, field.default))
    );
  });
}

/** What the row gives the field's column at this index. Null for a reference, which only the engine can look up. */
function cellIn(
  context: SymbolicContext,
  row: StartingRow,
  { name, type, ruleType }: Field,
  index: number,
): Sym | null {
  const reading = Object.hasOwn(row.values, name) ? readInput(type, row.values[name]) : null;
  if (!reading || "problem" in reading) return null;
  if (!Array.isArray(reading.value)) return context.literal(reading.value, ruleType);
  return context.truth(reading.value.includes(choicesOfType(type)[index]) ? TRUE : FALSE);
}
