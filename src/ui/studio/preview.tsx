import { Button, NativeSelect, Tabs } from "@mantine/core";
import { IconPlayerPause } from "@tabler/icons-react";
import { type ReactNode, useState } from "react";
import { STUDIO_ROUTES } from "../../common/protocol/routes/studio.ts";
import type { ProofState, RunningState, StudioState } from "../../common/protocol/studio.ts";
import { Notice } from "../common/notice.tsx";
import { WorkflowDiagram } from "../record/workflow/diagram.tsx";
import { ask } from "./api.ts";
import { DocumentPanel } from "./document-panel.tsx";
import type { Editor } from "./editor/use-editor.ts";
import { EntityDiagram } from "./entity-diagram.tsx";
import { PromisesPanel } from "./promises-panel.tsx";
import { useAppFrame } from "./use-app-frame.ts";
import { WhyPanel } from "./why-panel.tsx";

function Diagrams({ running: { entities } }: { running: RunningState }): ReactNode {
  return (
    <div className="panel stack">
      <h2>Entities</h2>
      <EntityDiagram entities={entities} />
      {entities.map(
        ({ name, label, workflow }) =>
          workflow && (
            <section key={name} className="stack" aria-label={`States of ${label}`}>
              <h2>States of {label}</h2>
              <WorkflowDiagram workflow={workflow} />
            </section>
          ),
      )}
    </div>
  );
}

function proofSummary(proofs: ProofState | null, isOutdated: boolean): ReactNode {
  if (!proofs || proofs.promises.length === 0) return null;
  if (isOutdated) return <span className="small muted">out of date</span>;
  const proved = proofs.promises.filter(({ result }) => result === "proved").length;
  const hasFailed = proofs.promises.some(({ result }) => result === "broken" || result === "undecided");
  const tone = hasFailed ? "red" : proved === proofs.promises.length ? "green" : "muted";
  return (
    <span className="small number" style={{ color: `var(--${tone})` }}>
      {proved}/{proofs.promises.length}
    </span>
  );
}

/** The running app, and the panels about it. */
export function Preview({ state, editor }: { state: StudioState; editor: Editor }): ReactNode {
  const { running } = state;
  const [tab, setTab] = useState<string | null>("app");
  const app = useAppFrame(running);
  const proofs = state.proofs?.version === running?.version ? state.proofs : null;
  const isOutdated = proofs?.version !== state.file.version;
  if (!running) {
    return (
      <section className="preview card" aria-label="Preview">
        <Notice
          icon={IconPlayerPause}
          title="The app is not running yet"
          text="It starts as soon as the file has no errors."
        />
      </section>
    );
  }
  const accounts = running.accounts.map(({ name, email, roles }) => ({
    value: email,
    label:
      name === `Demo ${roles[0] ?? "Member"}`
        ? (roles[0] ?? "Member")
        : `${name} (${roles.join(", ") || "Member"})`,
  }));
  return (
    <Tabs className="preview card" value={tab} onChange={setTab} keepMounted={false}>
      <div className="row wrap preview-bar">
        <Tabs.List>
          <Tabs.Tab value="app">App</Tabs.Tab>
          <Tabs.Tab value="why">Why?</Tabs.Tab>
          <Tabs.Tab value="diagrams">Diagrams</Tabs.Tab>
          {(running.documents.length > 0 || tab === "documents") && (
            <Tabs.Tab value="documents">Documents</Tabs.Tab>
          )}
          <Tabs.Tab value="promises" rightSection={proofSummary(proofs, isOutdated)}>
            Promises
          </Tabs.Tab>
        </Tabs.List>
        <div className="row push view-as">
          <label className="muted small" htmlFor="view-as">
            View as
          </label>
          <NativeSelect
            id="view-as"
            size="xs"
            value={app.email ?? ""}
            data={[...accounts, { value: "", label: "Not signed in" }]}
            onChange={(event) => app.viewAs(event.currentTarget.value || null)}
          />
        </div>
        <Button variant="subtle" color="gray" c="var(--soft)" onClick={() => ask(STUDIO_ROUTES.resetData)}>
          Reset data
        </Button>
      </div>
      <Tabs.Panel value="app" keepMounted>
        {running.notes.length > 0 && <p className="muted small sample-notes">{running.notes.join(" ")}</p>}
        <iframe ref={app.frame} title="The running app" />
      </Tabs.Panel>
      <Tabs.Panel value="why" tabIndex={0}>
        <WhyPanel running={running} app={app} editor={editor} />
      </Tabs.Panel>
      <Tabs.Panel value="diagrams" tabIndex={0}>
        <Diagrams running={running} />
      </Tabs.Panel>
      <Tabs.Panel value="documents" tabIndex={0}>
        <DocumentPanel running={running} email={app.email} />
      </Tabs.Panel>
      <Tabs.Panel value="promises" tabIndex={0}>
        <PromisesPanel proofs={proofs} isOutdated={isOutdated} editor={editor} />
      </Tabs.Panel>
    </Tabs>
  );
}
