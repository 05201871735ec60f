import { literal } from "../build.ts";
import { quoted } from "../syntax/source.ts";
import type { Syntax, SyntaxOf } from "../syntax/syntax.ts";
import type { Rule } from "../tree.ts";
import { BUILT_INS } from "./built-ins.ts";
import type { Checker } from "./checker.ts";
import { checkAll } from "./expression.ts";
import { expandNamedRule } from "./named-rules.ts";

/** What other languages call them, which no likeness of spelling would find. */
const OTHER_NAMES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    "round half up": ["round", "decimal"],
    mean: ["avg", "average"],
    "string length": ["len", "length"],
    "upper case": ["upper"],
    "lower case": ["lower"],
    ceiling: ["ceil"],
    string: ["str", "text"],
    "date and time": ["datetime"],
    "day of week": ["weekday"],
    "sort by": ["sort", "order by"],
    "distinct values": ["distinct", "unique"],
    "string join": ["join"],
    concatenate: ["append", "union"],
    modulo: ["mod"],
  }).flatMap(([ours, theirs]) => theirs.map((name): [string, string] => [name, ours])),
);

export function isFunction({ context }: Checker, name: string): boolean {
  return BUILT_INS.has(name) || context.vocabulary.namedRules?.has(name) === true;
}

function takes(form: string, count: number): boolean {
  const { length } = form.split(", ").filter((parameter) => parameter !== "");
  return form.endsWith("…") ? count >= length - 1 : count === length;
}

/** Reports it if the call has none of these forms. */
function hasForm(checker: Checker, syntax: SyntaxOf<"call">, forms: readonly string[]): boolean {
  const [name, count] = [syntax.name.text, syntax.items.length];
  if (forms.some((form) => takes(form, count))) return true;
  const message = `${name}() does not take ${count === 1 ? "1 argument" : `${count} arguments`}.`;
  checker.report(
    "wrong-type",
    syntax,
    message,
    `Write ${forms.map((form) => `${name}(${form})`).join(" or ")}.`,
  );
  return false;
}

function unknownFunction(checker: Checker, { name }: SyntaxOf<"call">): null {
  const { namedRules } = checker.context.vocabulary;
  const names = [...(namedRules?.keys() ?? []), ...BUILT_INS.keys()];
  const ours = OTHER_NAMES.get(name.text.toLowerCase());
  const suggestion = ours ? `Did you mean "${ours}"?` : `The functions are ${names.join(", ")}.`;
  return checker.unknown(name, `There is no function ${quoted(name.text)}.`, ours ? [] : names, suggestion);
}

/** A name before a bracket is a named rule, or else a function. It is never a field or a constant. */
export function checkCall(checker: Checker, syntax: SyntaxOf<"call">): Rule | null {
  const name = syntax.name.text;
  const { namedRules, broken } = checker.context.vocabulary;
  if (broken.has(`${name}()`)) return null;
  const named = namedRules?.get(name);
  if (named) {
    const items = checkAll(checker, syntax.items);
    const fits = hasForm(checker, syntax, [named.parameters.join(", ")]);
    return fits && items ? expandNamedRule(checker, syntax, named, items) : null;
  }
  if (name === "document") {
    const suggestion = 'Write "field := document(name)", naming a screen whose View is "document".';
    return checker.report("not-allowed-here", syntax, "A document can only be kept in a field.", suggestion);
  }
  const builtIn = BUILT_INS.get(name);
  const items = builtIn && "checkPair" in builtIn ? null : checkAll(checker, syntax.items);
  if (!builtIn) return unknownFunction(checker, syntax);
  if (builtIn.needs && !checker.permits(builtIn.needs, syntax.name)) return null;
  if (!hasForm(checker, syntax, builtIn.forms)) return null;
  if ("checkPair" in builtIn) return builtIn.checkPair(checker, syntax.items as [Syntax, Syntax]);
  const first = items?.[0] ?? literal(null, { kind: "null" });
  return items && builtIn.check({ checker, name, items, first, span: syntax });
}
