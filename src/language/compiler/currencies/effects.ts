import type { Effect } from "../../rules/tree.ts";
import { binding, type Knowledge } from "./equivalents.ts";

/** The effects and those in their bodies, each with what is known of the variables that it sees. */
export function* effectsWithKnowledge(
  effects: readonly Effect[],
  outer: Knowledge,
): Generator<[Effect, Knowledge]> {
  let known = outer;
  for (const effect of effects) {
    yield [effect, known];
    switch (effect.kind) {
      case "for":
        yield* effectsWithKnowledge(effect.body, binding(known, effect.variable, { list: effect.list }));
        break;
      case "do":
        yield* effectsWithKnowledge(effect.body, binding(known, effect.variable, { value: effect.record }));
        break;
      case "if":
        yield* effectsWithKnowledge(effect.body, known);
        break;
      case "let":
        known = binding(known, effect.variable, { value: effect.value });
        break;
      case "assign":
      case "create":
      case "delete":
      case "take":
      case "call":
        break;
      default:
        effect satisfies never;
    }
  }
}
