import type { Allowance, Assurance, Condition, EntityRights } from "../../common/protocol/assurance.ts";
import { WORKFLOW } from "./app-schemas.ts";
import * as s from "./typed-schema.ts";

const CONDITION: s.SchemaOf<Condition> = s.named(
  "Condition",
  s.union(
    s.object<Exclude<Condition, { kind: "where" }>>({ kind: s.literal("always", "never") }),
    s.object<Extract<Condition, { kind: "where" }>>({ kind: s.literal("where"), rule: s.string }),
  ),
);

const FIELD_RIGHTS = s.array(
  s.named("FieldRights", s.object<Allowance>({ condition: CONDITION, fields: s.strings })),
);

const ENTITY_RIGHTS = s.object<EntityRights>({
  name: s.string,
  label: s.string,
  partOf: s.nullable(s.string),
  fields: s.array(s.object({ path: s.string, label: s.string })),
  workflow: s.nullable(WORKFLOW),
  states: s.array(
    s.object({
      state: s.described(s.nullable(s.string), "Null for an entity with no workflow."),
      roles: s.array(
        s.object({
          role: s.string,
          read: FIELD_RIGHTS,
          create: FIELD_RIGHTS,
          update: FIELD_RIGHTS,
          delete: CONDITION,
          actions: s.array(
            s.object({
              name: s.string,
              label: s.string,
              condition: CONDITION,
              rows: s.described(
                s.array(s.object({ to: s.string, condition: CONDITION })),
                "The first whose condition holds is taken.",
              ),
            }),
          ),
        }),
      ),
      unattended: s.described(
        s.array(
          s.object({
            label: s.string,
            by: s.literal("timer", "auto", "effect"),
            after: s.nullable(s.string),
            condition: CONDITION,
          }),
        ),
        "The actions that no person takes.",
      ),
    }),
  ),
});

export const ASSURANCE: s.SchemaOf<Assurance> = s.object({
  name: s.string,
  sha256: s.described(s.string, "Of the specification's text."),
  checkedAt: s.instant,
  promises: s.array(
    s.object({
      name: s.string,
      line: s.integer,
      result: s.literal("proved", "broken", "undecided"),
      reason: s.described(s.nullable(s.string), "Why it is undecided."),
      steps: s.described(s.strings, "The steps that break it."),
      entity: s.string,
      never: s.string,
      when: s.nullable(s.string),
    }),
  ),
  findings: s.array(
    s.object({
      severity: s.literal("error", "warning", "note"),
      code: s.string,
      message: s.string,
      suggestion: s.string,
      line: s.integer,
    }),
  ),
  roles: s.array(s.object({ name: s.string, who: s.string })),
  constants: s.array(s.object({ name: s.string, value: s.string })),
  entities: s.array(s.named("EntityRights", ENTITY_RIGHTS)),
});
