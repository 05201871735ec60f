import type { ReactNode } from "react";
import type { Assurance } from "../../common/protocol/assurance.ts";
import { useApp } from "../data/app.ts";
import { t } from "../i18n/index.ts";
import { WorkflowDiagram } from "../record/workflow/diagram.tsx";
import { Fact, Findings, Promises, ResultPill } from "./results.tsx";
import { RightsTables } from "./rights-table.tsx";
import { Constants } from "./rule-text.tsx";
import "../record/printing.css";
import "../values/values.css";
import "./assurance.css";

export function Report({ report }: { report: Assurance }): ReactNode {
  return (
    <Constants value={report.constants}>
      <Article report={report} />
    </Constants>
  );
}

function Article({ report }: { report: Assurance }): ReactNode {
  const { locale } = useApp();
  const texts = t.assurance;
  const flows = report.entities.flatMap(({ name, label, workflow }) =>
    workflow ? { name, label, workflow } : [],
  );
  // With its time zone, since the paper will be read elsewhere.
  const checked = new Date(report.checkedAt).toLocaleString(locale, { dateStyle: "long", timeStyle: "long" });
  return (
    <article className="page-body printable assurance">
      <header>
        <h1>{texts.heading(report.name)}</h1>
        <dl className="assurance-facts">
          <Fact name={texts.checkedAt}>
            <time dateTime={report.checkedAt}>{checked}</time>
          </Fact>
          <Fact name={texts.hash}>
            <code>{report.sha256}</code>
          </Fact>
        </dl>
      </header>
      <Section title={texts.promises.title}>
        <Promises promises={report.promises} />
      </Section>
      <Section title={texts.findings.title}>
        <Findings findings={report.findings} />
      </Section>
      <Section title={texts.roles.title} keptWhole>
        <Roles roles={report.roles} />
      </Section>
      <Section title={texts.rights.title} onNewPage>
        {texts.rights.help.map((text) => (
          <p key={text} className="muted">
            {text}
          </p>
        ))}
        {report.entities.map((entity) => (
          <RightsTables key={entity.name} entity={entity} />
        ))}
      </Section>
      {flows.length > 0 && (
        <Section title={texts.workflows.title} onNewPage>
          {flows.map(({ name, label, workflow }) => (
            <div key={name} className="assurance-entity">
              <h3>{label}</h3>
              <WorkflowDiagram workflow={workflow} />
            </div>
          ))}
        </Section>
      )}
      <Section title={texts.scope.title} keptWhole>
        <Scope />
      </Section>
    </article>
  );
}

interface SectionProps {
  readonly title: string;
  /** These two affect printing only. */
  readonly onNewPage?: boolean;
  readonly keptWhole?: boolean;
  readonly children: ReactNode;
}

function Section({ title, onNewPage, keptWhole, children }: SectionProps): ReactNode {
  return (
    <section aria-label={title} data-new-page={onNewPage} data-whole={keptWhole}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

function Roles({ roles }: Pick<Assurance, "roles">): ReactNode {
  const texts = t.assurance.roles;
  const builtIn = new Map([
    ["Anyone", texts.anyone],
    ["Member", texts.member],
    ["Admin", texts.admin],
  ]);
  return (
    <table className="assurance-table">
      <thead>
        <tr>
          <th scope="col">{texts.role}</th>
          <th scope="col">{texts.who}</th>
        </tr>
      </thead>
      <tbody>
        {roles.map(({ name, who }) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            <td>{who || builtIn.get(name)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Scope(): ReactNode {
  const texts = t.assurance.scope;
  return (
    <>
      <ul className="plain-list assurance-results">
        {(["proved", "broken", "undecided"] as const).map((result) => (
          <li key={result}>
            <ResultPill result={result} />
            <p>{texts.results[result]}</p>
          </li>
        ))}
      </ul>
      <div className="assurance-entity">
        <h3>{texts.leftOut}</h3>
        <ul className="assurance-omissions">
          {texts.omissions.map((text) => (
            <li key={text}>{text}</li>
          ))}
        </ul>
      </div>
    </>
  );
}
