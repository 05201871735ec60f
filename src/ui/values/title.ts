import type { EntityDescription } from "../../common/protocol/app.ts";
import { type App, fieldOf } from "../data/app.ts";
import { read, type Values } from "../data/values.ts";
import { t } from "../i18n/index.ts";
import { typeIn } from "./amounts.ts";

export function titleOf(app: App, entity: EntityDescription, record: Values): string {
  const field = fieldOf(entity, entity.title);
  return (
    (field && app.formats.value(typeIn(field.type, record, field.name), read(record, field.name))) ||
    t.common.untitled
  );
}
