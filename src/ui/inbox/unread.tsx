import { Link } from "@tanstack/react-router";
import { type ReactNode, useId } from "react";
import { Loaded } from "../common/loaded.tsx";
import { paths } from "../data/paths.ts";
import { t } from "../i18n/index.ts";
import { InboxItems } from "./items.tsx";
import { useInboxItems } from "./use-items.ts";

/** The newest unread items, for Home. */
export function Unread({ onMarked }: { onMarked(): void }): ReactNode {
  const id = useId();
  const items = useInboxItems(true);
  if (items.data?.length === 0) return null;
  return (
    <section className="stack" aria-labelledby={id}>
      <div className="row">
        <h2 id={id}>{t.inbox.news}</h2>
        <Link to={paths.inbox} className="link push touch">
          {t.inbox.open}
        </Link>
      </div>
      <Loaded query={items}>{(loaded) => <InboxItems items={loaded} brief onMarked={onMarked} />}</Loaded>
    </section>
  );
}
