import { FALSE, literal, nothing, TRUE } from "../build.ts";
import { nameOf } from "../names.ts";
import { quoted } from "../syntax/source.ts";
import type { EffectSyntax, Name, Syntax } from "../syntax/syntax.ts";
import type { Assignment, Effect, Rule } from "../tree.ts";
import { BOOLEAN, itemType, NULL, recordType, type Type } from "../types.ts";
import type { Checker } from "./checker.ts";
import { conform } from "./conform.ts";
import { checkAssigned } from "./documents.ts";
import { check, checkCondition, checkKeysDiffer } from "./expression.ts";
import { asList } from "./lists.ts";
import { fieldOf, thisRecord } from "./names.ts";
import { complete } from "./nodes.ts";
import { unknownField } from "./paths.ts";
import { checkDo } from "./procedures.ts";
import { either, labelOfEntity, mention, nounFor } from "./wording.ts";

type Written<Kind extends EffectSyntax["kind"]> = EffectSyntax & { readonly kind: Kind };

interface Target {
  readonly record: Rule;
  readonly entity: string;
}

/** What `let` and `create … as x` bind lasts to the end of the body that they stand in. */
export function checkBody(checker: Checker, effects: readonly EffectSyntax[]): Effect[] | null {
  const checked = checker.within([], () =>
    effects.map((effect, index) => checkEffect(checker, effect, effects[index - 1], effects[index + 1])),
  );
  return complete(checked.flat());
}

function checkEffect(
  checker: Checker,
  effect: EffectSyntax,
  previous: EffectSyntax | undefined,
  next: EffectSyntax | undefined,
): Effect | readonly Effect[] | null {
  switch (effect.kind) {
    case "assign":
      return checkAssign(checker, effect);
    case "forget":
      return checkForget(checker, effect);
    case "delete": {
      const target = checkTarget(checker, effect.record);
      return target && { kind: "delete", ...target, erases: effect.erases };
    }
    case "create":
      return checkCreate(checker, effect);
    case "take":
      return checkTake(checker, effect);
    case "call":
      return checkCallEffect(checker, effect.call);
    case "for":
      return checkLoop(checker, effect);
    case "if":
      return checkIf(checker, effect, next?.kind === "else" ? next : null);
    case "else":
      if (previous?.kind === "if" || previous?.kind === "mistake") return [];
      return checker.report(
        "syntax",
        effect.at,
        'This "else" follows no "if".',
        'Put it right after its "if", and in a procedure indent the two alike.',
      );
    case "let":
      return checkLet(checker, effect);
    case "do":
      return checkDo(checker, effect, (record) => checkTarget(checker, record));
    case "mistake":
      return null;
  }
}

function checkIf(
  checker: Checker,
  effect: Written<"if">,
  otherwise: Written<"else"> | null,
): Effect[] | null {
  const condition = checkCondition(checker, effect.condition);
  const body = checkBody(checker, effect.body);
  const others = otherwise ? checkBody(checker, otherwise.body) : [];
  if (!condition || !body || !others) return null;
  if (!otherwise) return [{ kind: "if", condition, body }];
  // The condition is asked once, since the first body may change what it reads.
  const verdict = checker.variable("if", BOOLEAN, null);
  const fails: Rule = { kind: "if", condition: verdict, yes: FALSE, no: TRUE, type: BOOLEAN };
  return [
    { kind: "let", variable: verdict.name, value: condition },
    { kind: "if", condition: verdict, body },
    { kind: "if", condition: fails, body: others },
  ];
}

function checkLet(checker: Checker, effect: Written<"let">): Effect | null {
  const name = effect.variable.text;
  checker.checkVariableName(effect.variable);
  let value = check(checker, effect.value);
  if (value && (value.type.kind === "context" || itemType(value.type).kind === "context")) {
    const suggestion = "Give each of its values a name of its own.";
    value = checker.report("wrong-type", value, '"let" cannot name values in braces.', suggestion);
  }
  const variable = value && checker.variable(name, value.type, value);
  checker.bindings.push({ name, variable, by: "let" });
  return value && variable && { kind: "let", variable: variable.name, value };
}

function checkLoop(checker: Checker, effect: Written<"for">): Effect | null {
  const name = effect.variable.text;
  checker.checkVariableName(effect.variable);
  const list = asList(checker, check(checker, effect.list));
  const variable = list && checker.variable(name, itemType(list.type), list);
  const body = checker.within([{ name, variable, by: "for" }], () => checkBody(checker, effect.body));
  return list && variable && body && { kind: "for", variable: variable.name, list, body };
}

/** The one record that an effect changes. */
function checkTarget(checker: Checker, syntax: Syntax): Target | null {
  const record = check(checker, syntax);
  if (!record) return null;
  if (record.kind === "variable" && record.name === "old") {
    return checker.report(
      "not-allowed-here",
      record,
      '"old" is the past, and cannot be changed.',
      'Use "this".',
    );
  }
  if (record.type.kind === "record") return { record, entity: record.type.entity };
  return checker.report(
    "wrong-type",
    record,
    `${mention(checker, record)} is ${nounFor(checker, record.type)}, not one record.`,
    record.type.kind === "list" ? `Write "for x in ${checker.excerpt(record)} (…)".` : "Give a reference.",
  );
}

function targetOf(checker: Checker, syntax: Syntax): Target | null {
  if (syntax.kind === "member") return checkTarget(checker, syntax.of);
  if (syntax.kind === "mistake") return null;
  const suggestion = 'Write "reference.field := value".';
  if (syntax.kind !== "name") return checker.report("syntax", syntax, "Only a field can be set.", suggestion);
  if (checker.bindings.some(({ name, by }) => by === "let" && name === syntax.name.text)) {
    const message = `${quoted(syntax.name.text)} names a value here, which cannot be changed.`;
    const advice = `Write "let" again for a new value, or "this.${syntax.name.text}" for a field.`;
    return checker.report("not-allowed-here", syntax, message, advice);
  }
  const [record, { entity, place }] = [thisRecord(checker), checker.context];
  if (record && entity !== null) return { record, entity };
  return checker.report("not-allowed-here", syntax, `There is no record in ${place}.`, suggestion);
}

/** JSON stays JSON, so that the engine can read it as it reads any input, and say what is wrong. */
function checkAssignment(
  checker: Checker,
  target: Target,
  name: Name,
  given: Rule | "empty" | null,
  creating: boolean,
): Assignment | null {
  const { record, entity } = target;
  const words = checker.context.vocabulary.entities.get(entity)?.fields.get(name.text);
  if (!words)
    return fieldOf(checker, record, name.text) === null ? null : unknownField(checker, record, entity, name);
  if (words.fixed !== null && !(creating && words.givenAtCreation)) {
    const suggestion =
      name.text === "state" ? 'Write "take action on reference".' : "Set another field, or leave it out.";
    return checker.report(
      "not-allowed-here",
      name,
      `"${name.text}" cannot be set, because ${words.fixed}.`,
      suggestion,
    );
  }
  if (given === "empty") return { field: name.text, value: emptyOf(words.ruleType) };
  const value =
    given?.type.kind === "json" ? given : conform(checker, given, words.ruleType, `"${name.text}"`);
  return value && { field: name.text, value };
}

function typeOfField(checker: Checker, target: Target | null, name: Name | null): Type | undefined {
  if (!target || !name) return undefined;
  return checker.context.vocabulary.entities.get(target.entity)?.fields.get(name.text)?.ruleType;
}

function checkAssign(checker: Checker, effect: Written<"assign">): Effect | null {
  const target = targetOf(checker, effect.target);
  const name = "name" in effect.target ? effect.target.name : null;
  const value = checkAssigned(
    checker,
    effect.value,
    typeOfField(checker, target, name),
    target?.record ?? null,
  );
  if (!target || !("name" in effect.target)) return null;
  const assignment = checkAssignment(checker, target, effect.target.name, value, false);
  return assignment && { kind: "assign", ...target, ...assignment };
}

function checkForget(checker: Checker, effect: Written<"forget">): Effect | null {
  if (effect.target.kind === "name" && effect.target.name.text === "this") {
    return checker.report(
      "syntax",
      effect.target,
      '"forget" takes a field.',
      'Write "erase this" for the whole record.',
    );
  }
  const target = targetOf(checker, effect.target);
  const value = effect.value ? check(checker, effect.value) : "empty";
  if (!target || !("name" in effect.target)) return null;
  const assignment = checkAssignment(checker, target, effect.target.name, value, false);
  return assignment && { kind: "assign", ...target, ...assignment, forgets: true };
}

function emptyOf(type: Type): Rule {
  return type.kind === "boolean" ? FALSE : nothing(type);
}

function checkEntity(checker: Checker, name: Name): string | null {
  const { entities, broken } = checker.context.vocabulary;
  const entity = nameOf(name.text);
  if (entities.has(entity)) return entity;
  if (broken.has(entity)) return null;
  const labels = [...entities.values()].map(({ label }) => label);
  return checker.unknown(name, `There is no entity ${quoted(name.text)}.`, labels, `Use ${either(labels)}.`);
}

function checkCreate(checker: Checker, effect: Written<"create">): Effect | null {
  const entity = checkEntity(checker, effect.entity);
  const target = entity === null ? null : { entity, record: literal(null, recordType(entity)) };
  checkKeysDiffer(checker, effect.entries);
  const values = complete(
    effect.entries.map(({ key, value }) => {
      const given = checkAssigned(checker, value, typeOfField(checker, target, key), null);
      return target && checkAssignment(checker, target, key, given, true);
    }),
  );
  const variable = effect.as && target && checker.variable(effect.as.text, target.record.type, null);
  if (effect.as) {
    checker.checkVariableName(effect.as);
    checker.bindings.push({ name: effect.as.text, variable, by: "create" });
  }
  return target && values && { kind: "create", entity: target.entity, values, as: variable?.name ?? null };
}

function checkTake(checker: Checker, effect: Written<"take">): Effect | null {
  const target = checkTarget(checker, effect.record);
  if (!target) return null;
  const { entities, broken } = checker.context.vocabulary;
  const action = nameOf(effect.action.text);
  const actions = [...(entities.get(target.entity)?.actions ?? [])];
  if (actions.includes(action)) return { kind: "take", ...target, action };
  if (broken.has(`${target.entity}.${action}`) || broken.has(target.entity)) return null;
  return checker.unknown(
    effect.action,
    `${labelOfEntity(checker, target.entity)} has no action ${quoted(effect.action.text)}.`,
    actions,
    actions.length > 0 ? `Use ${either(actions)}.` : "Declare it in section 4.",
  );
}

function checkCallEffect(checker: Checker, name: Name): Effect | null {
  const { calls, broken } = checker.context.vocabulary;
  const call = nameOf(name.text);
  const entity = calls.get(call)?.entity;
  if (entity === undefined) {
    if (broken.has(call)) return null;
    return checker.unknown(
      name,
      `There is no call ${quoted(name.text)}.`,
      calls.keys(),
      "Declare it in section 7.",
    );
  }
  if (entity === null) return { kind: "call", call, record: literal(null, NULL) };
  const looped = checker.bindings.filter(({ by }) => by === "for").map(({ variable }) => variable);
  const record = [thisRecord(checker), ...looped.toReversed()].find(
    (candidate) => candidate?.type.kind === "record" && candidate.type.entity === entity,
  );
  if (record) return { kind: "call", call, record };
  if (looped.includes(null)) return null;
  const label = labelOfEntity(checker, entity);
  return checker.report(
    "wrong-type",
    name,
    `${quoted(name.text)} is for a record of ${label}, and there is none here.`,
    `Call it from an effect of ${label}, or in a "for" over such records.`,
  );
}
