import { entityOf, fieldOf } from "../../../language/model/lookup.ts";
import { findLinkKind } from "../../../language/model/private-links.ts";
import { execute, rows, type Work } from "../../storage/database.ts";
import type { Migration } from "./findings.ts";

/**
 * Links follow the rename of their role, and feeds that of their screen. Those that the specification has no place for
 * end, so that a later edit cannot bring them back to life. Entities have their new names already.
 */
export function* followLinks({ runtime: { model } }: Migration): Work<void> {
  const roles = fieldOf(entityOf(model, "user"), "roles").choicesWere;
  const kinds = yield* rows("SELECT DISTINCT entity, role FROM _private_link WHERE digest IS NOT NULL");
  for (const [entity, role] of kinds as [string, string][]) {
    if (findLinkKind(model, entity, role)) continue;
    const renamed = [...roles].find(
      ([label, former]) => former === role && findLinkKind(model, entity, label),
    );
    const these = "WHERE entity = ? AND role = ?";
    if (renamed) yield* execute(`UPDATE _private_link SET role = ? ${these}`, [renamed[0], entity, role]);
    else yield* execute(`UPDATE _private_link SET digest = NULL ${these}`, [entity, role]);
  }
  const calendars = model.screens.filter(({ view }) => view.kind === "calendar");
  for (const [screen] of (yield* rows("SELECT DISTINCT screen FROM _feed")) as [string][]) {
    if (calendars.some(({ name }) => name === screen)) continue;
    const renamed = calendars.find(({ was }) => was === screen);
    if (renamed) yield* execute("UPDATE _feed SET screen = ? WHERE screen = ?", [renamed.name, screen]);
    else yield* execute("DELETE FROM _feed WHERE screen = ?", [screen]);
  }
}
