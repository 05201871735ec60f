import type { ReactNode } from "react";
import type { Assurance } from "../../protocol/assurance.ts";
import { useApp } from "../data/app.ts";
import { WorkflowDiagram } from "../record/workflow/diagram.tsx";
import { words } from "../words/index.ts";
import { Fact, Findings, Promises, ResultPill } from "./results.tsx";
import { RightsTables } from "./rights-table.tsx";
import "../record/printing.css";
import "../values/values.css";
import "./assurance.css";

export function Report({ report }: { report: Assurance }): ReactNode {
  const { locale } = useApp();
  const said = words.assurance;
  const flows = report.entities.flatMap(({ name, label, workflow }) =>
    workflow ? { name, label, workflow } : [],
  );
  // With its time zone, since the paper will be read elsewhere.
  const checked = new Date(report.checkedAt).toLocaleString(locale, { dateStyle: "long", timeStyle: "long" });
  return (
    <article className="page-body printable assurance">
      <header>
        <h1>{said.heading(report.name)}</h1>
        <dl className="assurance-facts">
          <Fact name={said.checkedAt}>
            <time dateTime={report.checkedAt}>{checked}</time>
          </Fact>
          <Fact name={said.hash}>
            <code>{report.sha256}</code>
          </Fact>
        </dl>
      </header>
      <Section title={said.promises.title}>
        <Promises promises={report.promises} />
      </Section>
      <Section title={said.findings.title}>
        <Findings findings={report.findings} />
      </Section>
      <Section title={said.roles.title} keptWhole>
        <Roles roles={report.roles} />
      </Section>
      <Section title={said.rights.title} onNewPage>
        {said.rights.help.map((text) => (
          <p key={text} className="muted">
            {text}
          </p>
        ))}
        {report.entities.map((entity) => (
          <RightsTables key={entity.name} entity={entity} />
        ))}
      </Section>
      {flows.length > 0 && (
        <Section title={said.workflows.title} onNewPage>
          {flows.map(({ name, label, workflow }) => (
            <div key={name} className="assurance-entity" data-whole>
              <h3>{label}</h3>
              <WorkflowDiagram workflow={workflow} />
            </div>
          ))}
        </Section>
      )}
      <Section title={said.scope.title} keptWhole>
        <Scope />
      </Section>
    </article>
  );
}

interface SectionProps {
  readonly title: string;
  /** These two are for paper. */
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
  const said = words.assurance.roles;
  const builtIn = new Map([
    ["Anyone", said.anyone],
    ["Member", said.member],
    ["Admin", said.admin],
  ]);
  return (
    <table className="assurance-table">
      <thead>
        <tr>
          <th scope="col">{said.role}</th>
          <th scope="col">{said.who}</th>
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
  const said = words.assurance.scope;
  return (
    <>
      <ul className="plain-list assurance-results">
        {(["proved", "broken", "undecided"] as const).map((result) => (
          <li key={result}>
            <ResultPill result={result} />
            <p>{said.results[result]}</p>
          </li>
        ))}
      </ul>
      <div className="assurance-entity">
        <h3>{said.leftOut}</h3>
        <ul className="assurance-omissions">
          {said.omissions.map((text) => (
            <li key={text}>{text}</li>
          ))}
        </ul>
      </div>
    </>
  );
}
