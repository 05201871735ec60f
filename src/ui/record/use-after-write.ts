import { useNavigate } from "@tanstack/react-router";
import { isReadable, type WriteReply } from "../../client/client.ts";
import type { EntityDescription } from "../../common/protocol/app.ts";
import { announce } from "../common/messages.ts";
import { forgetData, refreshData } from "../data/api.ts";
import { USER_ENTITY, useApp } from "../data/app.ts";
import { entityPath } from "../data/paths.ts";
import { refreshSession } from "../data/session.ts";
import { t } from "../i18n/index.ts";
import { lastListOf } from "../list/last-list.ts";

/**
 * Announces a finished write, and goes back to the list if the record was deleted (null) or cannot be read
 * any more.
 */
export function useAfterWrite(
  entity: EntityDescription,
): (reply: WriteReply | null, message: string) => Promise<void> {
  const app = useApp();
  const navigate = useNavigate();
  return async (reply, message) => {
    if (entity.name === USER_ENTITY) void refreshSession();
    if (reply && isReadable(reply)) {
      announce(message);
      return refreshData();
    }
    announce(reply ? t.record.outOfSight(message) : message);
    forgetData();
    await navigate({ href: lastListOf(app, entity.name) ?? entityPath(app, entity), replace: true });
  };
}
