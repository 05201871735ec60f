import { Button } from "@mantine/core";
import { lazy, type ReactNode, Suspense } from "react";
import type { EntityDescription } from "../../protocol/app.ts";
import { Dialog } from "../common/dialog.tsx";
import { useApp } from "../data/app.ts";
import { actionLabel } from "../record/use-action.ts";
import { titleOf } from "../values/title.ts";
import { words } from "../words/index.ts";
import { type Mover, needsDialog } from "./use-mover.ts";

const AskDialog = lazy(async () => ({ default: (await import("../record/ask-dialog.tsx")).AskDialog }));

/** Which action is meant, if several lead to the lane, and then that action's questions. */
export function MoveDialog({ entity, mover }: { entity: EntityDescription; mover: Mover }): ReactNode {
  const app = useApp();
  const { move, write, abandon } = mover;
  const [first, second] = move?.offers ?? [];
  if (!move || !first || !needsDialog(move)) return null;
  if (!second) {
    return (
      <Suspense>
        <AskDialog entity={entity} record={move.record} offer={first} action={write} onClose={abandon} />
      </Suspense>
    );
  }
  const title = words.board.choose(titleOf(app, entity, move.record), mover.labelOf(move.lane));
  return (
    <Dialog title={title} onClose={abandon}>
      <div className="stack">
        <p className="muted">{words.board.chooseWhy}</p>
        {move.offers.map((offer) => (
          <Button key={offer.name} variant="default" onClick={() => mover.choose(offer)}>
            {actionLabel(entity, offer.name)}
          </Button>
        ))}
      </div>
    </Dialog>
  );
}
