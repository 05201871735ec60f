import type { ReactNode } from "react";
import type { CheckedPromise, Finding } from "../../common/protocol/assurance.ts";
import { useApp } from "../data/app.ts";
import { t } from "../i18n/index.ts";
import type { Tone } from "../values/tones.ts";
import { RuleText } from "./rule-text.tsx";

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
  return <Pill tone={TONES[result]} text={t.assurance.promises.results[result]} />;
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
  const texts = t.assurance.promises;
  if (promises.length === 0) return <p className="muted">{texts.none}</p>;
  const proved = promises.filter(({ result }) => result === "proved");
  return (
    <>
      <p className="muted">{texts.tally(count(proved.length), count(promises.length))}</p>
      <ul className="plain-list assurance-results">
        {promises.map((promise) => (
          <li key={promise.line}>
            <ResultPill result={promise.result} />
            <PromiseDetails promise={promise} />
            <span className="muted small">{t.assurance.line(promise.line)}</span>
          </li>
        ))}
      </ul>
    </>
  );
}

function PromiseDetails({ promise }: { promise: CheckedPromise }): ReactNode {
  const texts = t.assurance.promises;
  return (
    <div>
      <h3>{promise.name}</h3>
      <dl className="assurance-facts">
        <Fact name={texts.entity}>{promise.entity}</Fact>
        <Fact name={texts.never}>{promise.never}</Fact>
        {promise.when !== null && (
          <Fact name={texts.when}>
            <RuleText rule={promise.when} />
          </Fact>
        )}
      </dl>
      {promise.reason && <p lang="en">{promise.reason}</p>}
      {promise.steps.length > 0 && (
        <>
          <p>{texts.story}</p>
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
  const texts = t.assurance.findings;
  if (findings.length === 0) return <p className="muted">{texts.none}</p>;
  return (
    <ul className="plain-list assurance-results">
      {findings.map(({ severity, message, suggestion, line }) => (
        <li key={`${line} ${message}`}>
          <Pill tone={TONES[severity]} text={texts.severities[severity]} />
          <div lang="en">
            <p>{message}</p>
            <p className="muted">{suggestion}</p>
          </div>
          <span className="muted small">{t.assurance.line(line)}</span>
        </li>
      ))}
    </ul>
  );
}
