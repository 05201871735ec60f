import { Checker } from "./check/checker.ts";
import { checkBody } from "./check/effects.ts";
import { parseItems } from "./syntax/effects.ts";
import { Source } from "./syntax/source.ts";
import type { ListItem } from "./syntax/syntax.ts";
import type { Effect, Rule, RuleOf } from "./tree.ts";
import type { Type } from "./types.ts";
import type { Checked, RuleContext } from "./vocabulary.ts";

export interface WrittenProcedure {
  /** Sets its variables apart from those of the effects that it is put among. */
  readonly id: string;
  /** The items' texts, one after another. */
  readonly text: string;
  readonly items: readonly ListItem[];
}

class ProcedureChecker extends Checker {
  readonly #id: string;

  constructor(source: Source, context: RuleContext, id: string) {
    super(source, context);
    this.#id = id;
  }

  override variable(name: string, type: Type, list: Rule | null): RuleOf<"variable"> {
    return super.variable(`${name}#${this.#id}`, type, list);
  }
}

export function checkProcedure(
  { id, text, items }: WrittenProcedure,
  context: RuleContext,
): Checked<readonly Effect[]> {
  const source = new Source(text, context.maxDepth);
  const checker = new ProcedureChecker(source, context, id);
  const effects = checkBody(checker, parseItems(source, items));
  const { mistakes } = source;
  return { result: mistakes.length > 0 ? null : effects, mistakes, warnings: checker.warnings };
}

/** Whether it has the form of effects, whatever its names mean. */
export function parsesAsProcedure({ text, items }: WrittenProcedure): boolean {
  const source = new Source(text);
  parseItems(source, items);
  return items.length > 0 && source.mistakes.length === 0;
}
