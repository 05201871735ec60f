import { Button } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { IconCheck } from "@tabler/icons-react";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { isReadable, type WriteReply } from "../../client/client.ts";
import { type EntityDescription, recordPath, type ScreenDescription } from "../../common/protocol/app.ts";
import { Outcome } from "../account/outcome.tsx";
import { ToSignIn } from "../common/failure.tsx";
import { useApp } from "../data/app.ts";
import { paths } from "../data/paths.ts";
import { useUrlState } from "../data/url.ts";
import { t } from "../i18n/index.ts";
import { AppMark } from "../shell/app-mark.tsx";
import { NewRecordForm } from "./new-record-form.tsx";
import { parseSet } from "./prefill.ts";
import "./public-form.css";

/** A form screen as someone who is not signed in sees it: no menu, and thanks at the end. */
export function PublicForm({
  entity,
  screen,
}: {
  entity: EntityDescription;
  screen: ScreenDescription;
}): ReactNode {
  const app = useApp();
  const [{ set }] = useUrlState();
  const [reply, setReply] = useState<WriteReply | null>(null);
  useDocumentTitle(`${screen.label} · ${app.name}`);
  if (!entity.can.create) return <ToSignIn />;
  return (
    <main className="public-form">
      <header className="row">
        <AppMark name={app.name} />
        <strong className="truncate">{app.name}</strong>
        <Link to={paths.signIn} className="link push">
          {t.signIn.title}
        </Link>
      </header>
      <div className="card">
        {reply ? (
          <Outcome icon={IconCheck} title={t.form.sent} text={t.form.sentWhy}>
            {isReadable(reply) && (
              <Button component={Link} to={recordPath(entity.name, reply.id)}>
                {t.form.seeSent}
              </Button>
            )}
            <Button variant="default" onClick={() => setReply(null)}>
              {t.form.another}
            </Button>
          </Outcome>
        ) : (
          <>
            <h1>{screen.label}</h1>
            <NewRecordForm
              key={set}
              entity={entity}
              set={set ? parseSet(set) : undefined}
              help={screen.help}
              only={screen.shows.map(({ path }) => path)}
              submitLabel={t.form.send}
              onSaved={setReply}
            />
          </>
        )}
      </div>
    </main>
  );
}
