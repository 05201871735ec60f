import { Button } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useEffect, useRef } from "react";
import type { EntityDescription } from "../../common/protocol/app.ts";
import type { ImportSurvey } from "../../common/protocol/transfer.ts";
import { Missing } from "../common/failure.tsx";
import { messageOf } from "../common/messages.ts";
import { Callout } from "../common/notice.tsx";
import { Page } from "../common/page.tsx";
import { useApp } from "../data/app.ts";
import { entityPath } from "../data/paths.ts";
import { useRouteRecord } from "../data/url.ts";
import { t } from "../i18n/index.ts";
import { ColumnsStep, undecided } from "./columns-step.tsx";
import { FileStep } from "./file-step.tsx";
import { Calls, Failures, Notes, Preview, Warnings } from "./report-view.tsx";
import { type Import, useImport } from "./use-import.ts";
import "./transfer.css";

export function ImportPage(): ReactNode {
  const app = useApp();
  const { entity } = useRouteRecord();
  const state = useImport();
  if (!entity?.can.import || !app.user) return <Missing />;
  const { survey, report, error } = state;
  return (
    <Page title={t.transfer.title} parent={{ label: entity.plural, path: entityPath(app, entity) }}>
      <div className="page-body import">
        <FileStep entity={entity} state={state} />
        {survey && !report?.stored && <ColumnsStep survey={survey} state={state} />}
        {error && <Callout>{messageOf(error)}</Callout>}
        {survey && <Result entity={entity} survey={survey} state={state} />}
      </div>
    </Page>
  );
}

function Result(props: { entity: EntityDescription; survey: ImportSurvey; state: Import }): ReactNode {
  const { entity, survey, state } = props;
  const app = useApp();
  const { report, running, choices } = state;
  const { transfer } = t;
  const { count } = app.formats;
  const section = useRef<HTMLElement>(null);
  useEffect(() => {
    if (report) section.current?.focus();
  }, [report]);

  const sound = report?.failureCount === 0 ? report : undefined;
  const counts = sound && transfer.counts(count(sound.created), count(sound.updated), count(sound.unchanged));
  return (
    <section ref={section} tabIndex={-1} aria-label={transfer.result}>
      <Notes notes={report?.notes ?? survey.notes} />
      {report && !sound && <Failures report={report} />}
      {report && <Warnings report={report} />}
      {sound?.stored && (
        <Callout tone="green" title={transfer.done}>
          {counts}
        </Callout>
      )}
      {sound && !sound.stored && (
        <>
          <h2>{transfer.preview}</h2>
          <p>
            {counts} <span className="muted">{transfer.nothingYet}</span>
          </p>
          <Preview
            entity={app.entity(state.source?.entity) ?? entity}
            report={sound}
            matches={choices.matches}
          />
        </>
      )}
      {sound && <Calls report={sound} />}
      {running ? (
        <Running {...running} />
      ) : (
        <div className="row">
          {sound?.stored ? (
            <Button component={Link} to={entityPath(app, entity)}>
              {transfer.showList}
            </Button>
          ) : (
            <Button
              disabled={undecided(survey, choices.matches).length > 0}
              onClick={() => state.run(!sound)}
            >
              {sound?.warningCount
                ? t.warnings.importAnyway
                : sound
                  ? transfer.run(sound.rows, count(sound.rows))
                  : transfer.check}
            </Button>
          )}
        </div>
      )}
    </section>
  );
}

function Running({ progress, stop }: NonNullable<Import["running"]>): ReactNode {
  const { count } = useApp().formats;
  const { transfer } = t;
  const { done = 0, total = null } = progress ?? {};
  const text = total === null ? transfer.reading : transfer.progress(count(done), count(total));
  return (
    <div className="row import-progress">
      <progress
        max={total ?? undefined}
        value={total === null ? undefined : done}
        aria-label={transfer.title}
      />
      <span className="muted number">{text}</span>
      <Button variant="default" onClick={stop}>
        {t.bulk.stop}
      </Button>
    </div>
  );
}
