import { messagesFor } from "../common/i18n/server.ts";
import type { FileState, RunningState } from "../common/protocol/studio.ts";
import type { Compiled } from "../language/compiler/compile.ts";
import type { Model } from "../language/model/model.ts";
import { sectionsIn } from "../language/scaffold/sections.ts";
import { describeWorkflow } from "../runtime/engine/index.ts";
import type { SpecFile } from "./spec-file.ts";

export function fileStateOf({ text, version }: SpecFile, { diagnostics, gaps }: Compiled): FileState {
  const spans = sectionsIn(text);
  const sections = messagesFor("en").sections.map((words, index) => {
    const span = spans.get(index + 1);
    const lines = span ? { from: span.heading + 1, to: span.to } : null;
    return { number: index + 1, ...words, isGap: gaps.includes(index + 1), lines };
  });
  return { text, version, diagnostics, sections, trouble: null };
}

/** The names that the editor completes, and the diagrams draw. */
export function outlineOf(
  model: Model,
): Pick<RunningState, "locale" | "entities" | "roles" | "constants" | "errors" | "calls" | "documents"> {
  return {
    locale: model.locale,
    entities: [...model.entities.values()].map(({ name, label, line, parent, fields, workflow }) => ({
      name,
      label,
      line,
      isPart: parent !== null,
      fields: [...fields.values()].map((field) => ({
        name: field.name,
        label: field.label,
        type: field.type,
        system: field.system,
      })),
      workflow: workflow && describeWorkflow(workflow),
    })),
    roles: model.roles.map(({ label }) => label),
    constants: [
      ...model.constants.keys(),
      ...[...(model.vocabulary.namedRules?.keys() ?? [])].map((name) => `${name}(`),
    ],
    errors: [...model.errors.keys()],
    calls: [...model.calls.keys()],
    documents: [...model.documents.values()].map(({ name, label, entity }) => ({ name, label, entity })),
  };
}
