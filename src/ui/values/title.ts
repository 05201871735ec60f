import type { EntityDescription } from "../../protocol/app.ts";
import { type App, fieldOf } from "../data/app.ts";
import { read, type Values } from "../data/values.ts";
import { words } from "../words/index.ts";

export function titleOf(app: App, entity: EntityDescription, record: Values): string {
  const field = fieldOf(entity, entity.title);
  return (field && app.formats.value(field.type, read(record, field.name))) || words.common.untitled;
}
