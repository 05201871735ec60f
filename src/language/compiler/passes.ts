import { effectListsOf } from "../model/inventory.ts";
import type { Model } from "../model/model.ts";
import { checkCycles } from "./checks/cycles.ts";
import { checkParts } from "./checks/parts.ts";
import { checkRequired } from "./checks/required.ts";
import { checkStartingRows } from "./checks/starting-rows.ts";
import { checkAutoClock, checkEnds, checkStates } from "./checks/states.ts";
import { checkLimitNames, checkUnused } from "./checks/unused.ts";
import { addCurrenciesToBodies } from "./currencies/display.ts";
import { checkMixedCurrencies } from "./currencies/mixing.ts";
import { resolveCurrencyPaths } from "./currencies/paths.ts";
import { roundAmounts } from "./currencies/rounding.ts";
import { addCurrencyValidations } from "./currencies/validations.ts";
import { deriveDependencies } from "./derive/dependencies.ts";
import { deriveManaged } from "./derive/managed.ts";
import { deriveStored } from "./derive/stored.ts";
import { deriveVocabulary } from "./derive/vocabulary.ts";
import { markUncertain, newDraft } from "./draft.ts";
import type { Outline } from "./outline/outline.ts";
import { helpOf, rowsOf } from "./outline/topic.ts";
import { translateBuiltInLabels } from "./read/built-in-fields.ts";
import { declareCalls, readCalls, readReceivers } from "./read/calls.ts";
import { readConstants } from "./read/constants.ts";
import { readDocuments } from "./read/documents.ts";
import { declareEntities, readEntityKeys, readTitle } from "./read/entities.ts";
import { Catalogue } from "./read/errors.ts";
import { readFieldRules } from "./read/field-rules.ts";
import { declareFields } from "./read/fields.ts";
import { readGrants } from "./read/grants.ts";
import { readLimits } from "./read/limits.ts";
import { readMailReceivers } from "./read/mail.ts";
import { readName, readSettings, readSignUp, settingAt } from "./read/product.ts";
import { readPromises } from "./read/promises.ts";
import { declareRoles } from "./read/roles.ts";
import { readSchedules } from "./read/schedules.ts";
import { readScreens } from "./read/screens.ts";
import { readStartingRows } from "./read/starting-rows.ts";
import { readTransitions } from "./read/transitions.ts";
import { readValidation } from "./read/validations.ts";
import { declareWorkflows } from "./read/workflows.ts";
import type { Report } from "./report.ts";

/** Runs every pass, whatever the earlier ones found. The model is sound only if nothing failed. */
export function buildModel(
  { title, gaps, topics, workflowTopics }: Outline,
  source: string,
  report: Report,
): Model {
  const draft = newDraft(report, readSettings(topics(1), report));

  // Every name is declared before any rule is read, so that order in the file does not matter.
  declareRoles(draft, rowsOf(topics(6), "roles"));
  const entityTopics = declareEntities(draft, topics(3));
  const workflows = declareWorkflows(draft, topics(4));
  declareFields(draft, entityTopics, workflows);
  checkParts(draft, workflows);
  resolveCurrencyPaths(draft);
  const declaredCalls = declareCalls(draft, topics(7));
  draft.procedures.declareEntities(workflowTopics);
  draft.procedures.declareOthers(topics(7));
  deriveVocabulary(draft);
  readConstants(draft, rowsOf(topics(9), "constants"));
  const catalogue = new Catalogue(draft, rowsOf(topics(8), "errors"));

  // Rules and effects.
  for (const entity of draft.entities.values()) {
    for (const field of entity.fields.values()) {
      const row = draft.fieldRows.get(field);
      if (row) readFieldRules(draft, entity, field, row);
    }
  }
  for (const [entity, topic] of entityTopics) readTitle(draft, entity, topic);
  const documents = readDocuments(draft, topics(2));
  for (const [entity, declared] of workflows) readTransitions(draft, entity, declared, catalogue);
  for (const row of rowsOf(topics(5), "validations")) readValidation(draft, row, catalogue);
  const calls = readCalls(draft, declaredCalls);
  const receivers = readReceivers(draft, declaredCalls);
  const mailReceivers = readMailReceivers(draft, declaredCalls, calls);
  const schedules = readSchedules(draft, topics(4));
  // Only now is it known which lists are procedures, and which are help.
  for (const [{ workflow }, { topic }] of workflows) if (workflow) workflow.help = helpOf(topic);
  for (const text of draft.procedures.unreadTexts()) markUncertain(draft, text);

  // What follows from them, and the parts that depend on it.
  const effects = effectListsOf({ entities: draft.entities, calls, receivers, mailReceivers, schedules }).map(
    (list) => list.effects,
  );
  roundAmounts(draft, effects);
  addCurrenciesToBodies(draft, calls.values());
  const dependencies = deriveDependencies(draft);
  deriveManaged(draft, effects);
  deriveStored(draft, dependencies);
  addCurrencyValidations(draft);
  for (const [entity, topic] of entityTopics) {
    readEntityKeys(draft, entity, topic);
    readStartingRows(draft, entity, topic.startsWith);
  }
  const signUp = settingAt(topics(1), "Sign-up");
  const model: Model = {
    name: readName(title, report),
    source,
    purpose: topics(1).flatMap(helpOf),
    ...draft.settings,
    signUpAs: readSignUp(draft, signUp),
    gaps,
    screens: readScreens(draft, topics(2)),
    documents,
    images: new Map(),
    entities: draft.entities,
    roles: [...draft.roles.values()],
    grants: readGrants(draft, rowsOf(topics(6), "grants"), dependencies),
    promises: readPromises(draft, rowsOf(topics(6), "promises")),
    calls,
    receivers,
    mailReceivers,
    schedules,
    errors: catalogue.entries,
    constants: draft.constants,
    limits: readLimits(draft, calls.values()),
    vocabulary: draft.vocabulary,
  };

  // Checks of the whole.
  for (const [entity, declared] of workflows) {
    checkStates(draft, entity, declared);
    checkEnds(draft, entity);
  }
  checkAutoClock(draft, dependencies);
  checkCycles(draft, dependencies, model.grants);
  checkRequired(draft, model.grants, effects);
  checkStartingRows(draft);
  checkLimitNames(draft, source);
  checkMixedCurrencies(draft, model);
  // An effect with a mistake in it may be the one use.
  if (!report.failed) checkUnused(draft, calls.values(), effects);
  if (!report.failed) draft.procedures.warnOfUnused();
  translateBuiltInLabels(draft);
  return model;
}
