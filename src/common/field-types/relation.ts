import type { FieldTypeOf } from "../protocol/field-type.ts";
import type { FieldRuleType, RelationType, Syntax } from "./definition.ts";

type Declared = FieldTypeOf<"reference" | "many" | "part of">;
type WayBack = FieldTypeOf<"parts" | "referrers">;

function syntaxOf(kind: Declared["kind"], prefix: RegExp | null): Syntax<Declared> {
  return {
    parse(cell) {
      const entity = cell.entityAfter(prefix);
      return entity === null ? null : { kind, entity };
    },
    print: ({ entity }) => (prefix ? `${kind} ${entity}` : entity),
    hints: null,
  };
}

function listOfRecords({ entity }: { readonly entity: string }): FieldRuleType {
  return { kind: "list", item: { kind: "record", entity } };
}

export const REFERENCE: RelationType<Declared> = {
  syntax: syntaxOf("reference", null),
  ruleType: ({ entity }) => ({ kind: "record", entity }),
  takes: { required: true, default: true, formula: true, chooseFrom: true, showWhen: true },
  readOnlyBecause: null,
  holds: "records",
  isList: false,
  storage: "column",
  sortBy: "title",
  search: "title",
  measures: [],
  isDate: false,
  lanes: "records",
};

export const PART_OF: RelationType<Declared> = {
  ...REFERENCE,
  syntax: syntaxOf("part of", /^part +of +/i),
  takes: { required: false, default: false, formula: false, chooseFrom: false, showWhen: false },
  readOnlyBecause: "a part never moves to another record",
  lanes: null,
};

export const MANY: RelationType<Declared, true> = {
  ...REFERENCE,
  syntax: syntaxOf("many", /^many +/i),
  ruleType: listOfRecords,
  isList: true,
  storage: "link table",
  sortBy: null,
  lanes: null,
};

/** The compiler makes it from the `as` of a `part of`. It has no row of its own. */
export const PARTS: RelationType<WayBack, true> = {
  ...MANY,
  syntax: { parse: () => null, print: ({ kind, entity }) => `${kind} ${entity}`, hints: null },
  ruleType: listOfRecords,
  takes: PART_OF.takes,
  storage: "none",
  search: "parts",
};

/** Likewise, from the `as` of a reference or a `many`. */
export const REFERRERS: RelationType<WayBack, true> = {
  ...PARTS,
  readOnlyBecause: "it is the way back from a reference",
  search: "nothing",
};
