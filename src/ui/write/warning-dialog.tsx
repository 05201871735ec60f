import { Button, Checkbox } from "@mantine/core";
import { type ReactNode, useEffect, useState } from "react";
import { Dialog } from "../common/dialog.tsx";
import { Callout } from "../common/notice.tsx";
import { t } from "../i18n/index.ts";
import type { Question } from "./warnings.tsx";

/** Every open Mantine dialog closes at Escape, unless the focused element has this. The one below holds typing. */
const KEEPS_ESCAPE = { "data-mantine-stop-propagation": true };

export function WarningDialog({ warnings, title, answer }: Question): ReactNode {
  const [forAll, setForAll] = useState(false);
  useEffect(() => {
    const onKey = ({ key }: KeyboardEvent): unknown => key === "Escape" && answer(false, false);
    // The page that asked is gone after Back.
    const onLeave = (): void => answer(false, true);
    window.addEventListener("keydown", onKey);
    window.addEventListener("popstate", onLeave);
    return () => {
      window.removeEventListener("keydown", onKey);
      window.removeEventListener("popstate", onLeave);
    };
  }, [answer]);
  return (
    <Dialog title={t.warnings.title} onClose={() => answer(false, false)}>
      <div className="stack" data-question>
        <Callout tone="amber" title={title}>
          {[...new Set(warnings.map(({ detail }) => detail))].map((detail) => (
            <span key={detail}>{detail}</span>
          ))}
        </Callout>
        {title !== undefined && (
          <Checkbox
            {...KEEPS_ESCAPE}
            label={t.warnings.forAll}
            checked={forAll}
            onChange={(event) => setForAll(event.currentTarget.checked)}
          />
        )}
        <div className="row dialog-foot">
          <Button
            {...KEEPS_ESCAPE}
            variant="default"
            className="push"
            data-autofocus
            onClick={() => answer(false, forAll)}
          >
            {title === undefined ? t.common.cancel : t.warnings.leaveOut}
          </Button>
          <Button {...KEEPS_ESCAPE} onClick={() => answer(true, forAll)}>
            {t.warnings.goOn}
          </Button>
        </div>
      </div>
    </Dialog>
  );
}
