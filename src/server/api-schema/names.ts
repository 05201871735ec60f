import { memoized } from "../../common/values/cache.ts";
import type { Action, Entity, Model } from "../../language/model/model.ts";
import { identifiers } from "./identifiers.ts";
import { SHARED_SCHEMAS } from "./shared-schemas.ts";

const TOOL_VERBS = ["list", "get", "create", "update", "delete"] as const;
const OTHER_VERBS = ["history", "totals", "export", "preview", "choices", "download", "document"] as const;
const TABLES = ["", "Row", "Part", "Create", "Update"] as const;
const RESERVED_TYPES = [...Object.keys(SHARED_SCHEMAS), "ErrorCode", "Schema"];

export type Verb = (typeof TOOL_VERBS)[number] | (typeof OTHER_VERBS)[number];

/** A single record has no suffix. */
export type Shape = (typeof TABLES)[number];

export interface Names {
  /** An MCP tool and an `operationId`: `list_claim`, `send_back_claim`. */
  operation(entity: Entity, what: Verb | Action): string;
  /** An OpenAPI component and a TypeScript type: `ClaimRow`, `ClaimSendBack`. */
  type(entity: Entity, what: Shape | Action): string;
}

function keyOf(entity: Entity, what: string | Action): string {
  return typeof what === "string" ? `${entity.name}/${what}` : `${entity.name}/actions/${what.name}`;
}

function pascalCase(name: string): string {
  return name.replace(/(?:^|_)(.)/gu, (_, first: string) => first.toUpperCase());
}

function operationName(entity: Entity, what: string | Action): [string, string] {
  return [keyOf(entity, what), `${typeof what === "string" ? what : what.name}_${entity.name}`];
}

function typeName(entity: Entity, what: string | Action): [string, string] {
  const name = pascalCase(entity.name) + (typeof what === "string" ? what : pascalCase(what.name));
  return [keyOf(entity, what), /^[A-Z]/.test(name.normalize("NFKD")) ? name : `_${name}`];
}

/** Made from the whole model, so that a thing has one name whoever asks. */
export const namesOf: (model: Model) => Names = memoized((model: Model): Names => {
  const entities = [...model.entities.values()];
  const ofEach = (words: readonly string[], name: typeof typeName): [string, string][] =>
    words.flatMap((word) => entities.map((entity) => name(entity, word)));
  const ofActions = (name: typeof typeName): [string, string][] =>
    entities.flatMap((entity) =>
      [...(entity.workflow?.actions.values() ?? [])].map((each) => name(entity, each)),
    );

  const operations = identifiers(
    new Map([
      ...ofEach(TOOL_VERBS, operationName),
      ...ofActions(operationName),
      ...ofEach(OTHER_VERBS, operationName),
    ]),
  );
  const types = identifiers(
    new Map([
      ...RESERVED_TYPES.map((name): [string, string] => [name, name]),
      ...ofEach(TABLES, typeName),
      ...ofActions(typeName),
    ]),
  );
  return {
    operation: (entity, what) => operations.get(keyOf(entity, what)) as string,
    type: (entity, what) => types.get(keyOf(entity, what)) as string,
  };
});
