import { ActionIcon, Button, Menu } from "@mantine/core";
import { IconDots } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { lazy, type ReactNode, Suspense, useRef, useState } from "react";
import type { EntityDescription } from "../../../common/protocol/app.ts";
import type { ActionOffer, RecordData } from "../../../common/protocol/records.ts";
import { announceFailure, messageOf } from "../../common/messages.ts";
import { api, DATA } from "../../data/api.ts";
import { useApp } from "../../data/app.ts";
import { t } from "../../i18n/index.ts";
import { titleOf } from "../../values/title.ts";
import { actionLabel, prepareAction, useAction } from "../use-action.ts";

const AskDialog = lazy(async () => ({ default: (await import("../ask-dialog.tsx")).AskDialog }));

interface Props {
  readonly entity: EntityDescription;
  readonly row: RecordData;
  /** Shows those that can be taken as buttons, in place of the menu. */
  readonly asButtons?: boolean;
}

/** A row's actions. For a menu, they are fetched only when it opens. */
export function RowActions({ entity, row, asButtons = false }: Props): ReactNode {
  const app = useApp();
  const opener = useRef<HTMLButtonElement>(null);
  const [opened, setOpened] = useState(false);
  const [asking, setAsking] = useState<ActionOffer | null>(null);
  const query = useQuery({
    queryKey: [DATA, "record", entity.name, row.id],
    queryFn: () => api.get(entity.name, row.id, { view: true }),
    enabled: asButtons || opened || asking !== null,
  });
  const action = useAction(entity, row.id);
  const offers = query.data?._view?.actions;

  function choose(offer: ActionOffer): void {
    if (offer.refusal !== null) return;
    setOpened(false);
    opener.current?.focus();
    prepareAction(action, offer.name, row.version);
    if (offer.asks.length > 0) setAsking(offer);
    else action.start({ name: offer.name, input: {}, version: row.version }, { onError: announceFailure });
  }

  return (
    // biome-ignore lint/a11y: React passes a click in the menu or dialog up to the row, which would open its record
    <div onClick={(event) => event.stopPropagation()}>
      {asButtons ? (
        <div className="row wrap">
          {offers
            ?.filter(({ refusal }) => refusal === null)
            .map((offer, index) => (
              <Button
                key={offer.name}
                size="xs"
                variant={index === 0 ? "filled" : "default"}
                disabled={action.pending}
                onClick={() => choose(offer)}
              >
                {actionLabel(entity, offer.name)}
              </Button>
            ))}
        </div>
      ) : (
        <Menu
          opened={opened && !query.isPending}
          onChange={setOpened}
          position="bottom-end"
          closeOnItemClick={false}
          returnFocus={!asking}
        >
          <Menu.Target>
            <ActionIcon
              ref={opener}
              variant="default"
              size={26}
              loading={action.pending}
              aria-label={t.related.actionsOf(titleOf(app, entity, row))}
            >
              <IconDots size={15} />
            </ActionIcon>
          </Menu.Target>
          <Menu.Dropdown maw="18rem">
            {offers?.map((offer) => (
              <Menu.Item
                key={offer.name}
                aria-disabled={offer.refusal !== null}
                onClick={() => choose(offer)}
              >
                <div className={offer.refusal === null ? undefined : "muted"}>
                  {actionLabel(entity, offer.name)}
                </div>
                {offer.refusal !== null && <div className="muted small">{offer.refusal}</div>}
              </Menu.Item>
            ))}
            {!offers?.length && (
              <Menu.Item aria-disabled className="muted">
                {query.error ? messageOf(query.error) : t.related.noActions}
              </Menu.Item>
            )}
          </Menu.Dropdown>
        </Menu>
      )}
      <Suspense>
        {asking && query.data && (
          <AskDialog
            entity={entity}
            record={{ ...query.data, ...row }}
            offer={asking}
            action={action}
            onClose={() => setAsking(null)}
          />
        )}
      </Suspense>
    </div>
  );
}
