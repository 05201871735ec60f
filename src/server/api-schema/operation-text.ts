import type { Entity } from "../../language/model/model.ts";
import type { ActionSurface } from "./surface.ts";

// What OpenAPI and MCP both say of an operation.

export interface OperationText {
  readonly summary: string;
  readonly description: string;
}

export function recordTexts({
  label,
  plural,
}: Entity): Record<"list" | "get" | "create" | "update" | "delete", OperationText> {
  return {
    list: {
      summary: `List ${plural}`,
      description: "Gives a page of the records that you may read, without their parts.",
    },
    get: {
      summary: `Get ${label}`,
      description: "Gives one record with its parts. Its _can says what you may do with it now.",
    },
    create: { summary: `Create ${label}`, description: "A field that is left out gets its default." },
    update: {
      summary: `Update ${label}`,
      description: "Changes the fields that are given, and keeps the others. Null empties a field.",
    },
    delete: { summary: `Delete ${label}`, description: "Deletes the record and its parts for good." },
  };
}

export function actionText(entity: Entity, { action, rows }: ActionSurface): OperationText {
  const moves = new Set(
    rows.map(({ from, to }) =>
      to === null ? `keeps the state ${from.join(" or ")}` : `moves from ${from.join(" or ")} to ${to}`,
    ),
  );
  const lead = moves.size > 1 ? "Depending on the record, it" : "It";
  return { summary: `${action.label}: ${entity.label}`, description: `${lead} ${[...moves].join(", or ")}.` };
}

export function documentText(entity: Entity): OperationText {
  return {
    summary: `Get a document of ${entity.label}`,
    description: "A PDF, made now, of what you may read. A record that does not offer it gives NOT_FOUND.",
  };
}
