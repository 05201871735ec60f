import type { ReactNode } from "react";
import type { CheckedPromise, Finding } from "../../protocol/assurance.ts";
import { useApp } from "../data/app.ts";
import type { Tone } from "../values/tones.ts";
import { words } from "../words/index.ts";

type Result = CheckedPromise["result"];

const TONES: Readonly<Record<Result | Finding["severity"], Tone>> = {
  proved: "green",
  broken: "red",
  undecided: "amber",
  error: "red",
  warning: "amber",
  note: "blue",
};

export function ResultPill({ result }: { result: Result }): ReactNode {
  return <Pill tone={TONES[result]} text={words.assurance.promises.results[result]} />;
}

function Pill({ tone, text }: { tone: Tone; text: string }): ReactNode {
  return (
    <span className="pill" style={{ color: `var(--${tone})` }}>
      {text}
    </span>
  );
}

export function Promises({ promises }: { promises: readonly CheckedPromise[] }): ReactNode {
  const { count } = useApp().formats;
  const said = words.assurance.promises;
  if (promises.length === 0) return <p className="muted">{said.none}</p>;
  const proved = promises.filter(({ result }) => result === "proved");
  return (
    <>
      <p className="muted">{said.tally(count(proved.length), count(promises.length))}</p>
      <ul className="plain-list assurance-results">
        {promises.map((promise) => (
          <li key={promise.line}>
            <ResultPill result={promise.result} />
            <PromiseDetails promise={promise} />
            <span className="muted small">{words.assurance.line(promise.line)}</span>
          </li>
        ))}
      </ul>
    </>
  );
}

function PromiseDetails({ promise }: { promise: CheckedPromise }): ReactNode {
  const said = words.assurance.promises;
  return (
    <div>
      <h3>{promise.name}</h3>
      <dl className="assurance-facts">
        <Fact name={said.entity}>{promise.entity}</Fact>
        <Fact name={said.never}>{promise.never}</Fact>
        {promise.when !== null && (
          <Fact name={said.when}>
            <code>{promise.when}</code>
          </Fact>
        )}
      </dl>
      {promise.reason && <p lang="en">{promise.reason}</p>}
      {promise.steps.length > 0 && (
        <>
          <p>{said.story}</p>
          <ol lang="en">
            {promise.steps.map((step, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: steps may be alike, and never move
              <li key={index}>{step}</li>
            ))}
          </ol>
        </>
      )}
    </div>
  );
}

export function Fact({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <div>
      <dt className="muted">{name} </dt>
      <dd>{children}</dd>
    </div>
  );
}

export function Findings({ findings }: { findings: readonly Finding[] }): ReactNode {
  const said = words.assurance.findings;
  if (findings.length === 0) return <p className="muted">{said.none}</p>;
  return (
    <ul className="plain-list assurance-results">
      {findings.map(({ severity, message, suggestion, line }) => (
        <li key={`${line} ${message}`}>
          <Pill tone={TONES[severity]} text={said.severities[severity]} />
          <div lang="en">
            <p>{message}</p>
            <p className="muted">{suggestion}</p>
          </div>
          <span className="muted small">{words.assurance.line(line)}</span>
        </li>
      ))}
    </ul>
  );
}
