import { slice } from "../../../common/syntax/markdown/snippet.ts";
import { checkProcedure, parsesAsProcedure, type WrittenProcedure } from "../../rules/check-procedure.ts";
import { MAX_PROCEDURE_DEPTH } from "../../rules/limits.ts";
import { nameOf } from "../../rules/names.ts";
import type { Effect } from "../../rules/tree.ts";
import type { Permission, Procedures, RuleContext } from "../../rules/vocabulary.ts";
import { type ItemTree, itemsOf, type ProcedureBlock } from "../outline/procedures.ts";
import type { Topic } from "../outline/topic.ts";
import { quote, type Report } from "../report.ts";
import { splitLabel } from "./labels.ts";

interface Procedure extends WrittenProcedure, ItemTree {
  readonly block: ProcedureBlock;
  readonly topic: Topic;
  /** Later ones with the same label. They are a mistake only if it is used, since prose may repeat a heading. */
  readonly twins: ProcedureBlock[];
  /** What it may say depends on where it is used, so it is checked once for each kind of place. */
  readonly checked: Map<string, Expansion>;
}

interface Expansion {
  readonly effects: readonly Effect[] | null;
  /** How many procedures deep it goes, with itself. */
  readonly depth: number;
}

/** The procedures of sections 4 and 7. Each is checked when a `do` names it. */
export class ProcedureTable {
  readonly #report: Report;
  readonly #byTopic = new Map<Topic, Map<string, Procedure>>();
  readonly #entityTopics = new Map<string, Topic>();
  /** Those that are being checked, the outermost first. */
  readonly #open: { readonly procedure: Procedure; depth: number }[] = [];

  constructor(report: Report) {
    this.#report = report;
  }

  /** A topic that only explains may share its heading with the one that counts. */
  declareEntities(topics: readonly Topic[]): void {
    for (const topic of topics) {
      if (!topic.heading) continue;
      const { name } = splitLabel(topic.heading);
      const first = this.#entityTopics.get(name) ?? topic;
      this.#entityTopics.set(name, first);
      this.#declare(topic, first, "");
    }
  }

  declareOthers(topics: readonly Topic[]): void {
    for (const topic of topics) this.#declare(topic, topic, "#");
  }

  /** What effects in this context can name: the procedures of `topic`, and then those of their entity. */
  visibleAt(context: RuleContext, topic: Topic | undefined): Procedures {
    const ofTopic = (each: Topic | undefined): ReadonlyMap<string, Procedure> =>
      (each && this.#byTopic.get(each)) ?? new Map();
    const ofEntity = (entity: string | null): ReadonlyMap<string, Procedure> =>
      ofTopic(entity === null ? undefined : this.#entityTopics.get(entity));
    return {
      labels: (on) => {
        const found = on === null ? [...ofEntity(context.entity), ...ofTopic(topic)] : [...ofEntity(on)];
        return new Map(found.map(([name, { block }]) => [name, block.label.text]));
      },
      effects: (name, on) => {
        const own = on === null ? ofTopic(topic).get(name) : undefined;
        if (own) return this.#expand(own, context, topic);
        const entity = on ?? context.entity;
        const procedure = ofEntity(entity).get(name);
        // It always has a record, and so an `old`. Only a call's own procedures see `env`.
        const allows: Permission[] = [...context.allows.filter((each) => each !== "env"), "old"];
        const { vocabulary, place } = context;
        return procedure ? this.#expand(procedure, { vocabulary, place, entity, allows }, undefined) : null;
      },
    };
  }

  /** After a mistake, any of them may belong to effects that could not be read. */
  unreadTexts(): string[] {
    if (!this.#report.failed) return [];
    return [...this.#byTopic.values()].flatMap((procedures) =>
      [...procedures.values()].map(({ text }) => text),
    );
  }

  warnOfUnused(): void {
    for (const procedures of this.#byTopic.values()) {
      for (const [name, procedure] of procedures) {
        if (procedure.checked.size > 0 || !(procedure.text.includes(":=") || parsesAsProcedure(procedure)))
          continue;
        const { label } = procedure.block;
        const message = `Nothing does ${quote(label.text)}, so its list is only shown as help.`;
        this.#report.add("unused", label, message, `Use the effect "do ${name}".`);
      }
    }
  }

  /** A call and its entity may each have a procedure of one name, which `prefix` tells apart. */
  #declare(topic: Topic, owner: Topic, prefix: string): void {
    const procedures = this.#byTopic.get(owner) ?? new Map<string, Procedure>();
    this.#byTopic.set(owner, procedures);
    for (const block of topic.procedures) {
      const name = nameOf(block.label.text);
      const first = procedures.get(name);
      if (first) first.twins.push(block);
      else {
        const tree = itemsOf(block);
        const id = prefix + name;
        procedures.set(name, {
          ...tree,
          id,
          text: tree.at.text,
          block,
          topic,
          twins: [],
          checked: new Map(),
        });
      }
    }
  }

  #expand(
    procedure: Procedure,
    context: RuleContext,
    topic: Topic | undefined,
  ): ReturnType<Procedures["effects"]> {
    const open = this.#open;
    const from = open.findIndex((each) => each.procedure === procedure);
    if (from >= 0) {
      const labels = [...open.slice(from), { procedure }].map((each) =>
        quote(each.procedure.block.label.text),
      );
      const message = `A procedure cannot use itself: ${labels.join(" uses ")}.`;
      return { message, suggestion: 'Use a "for" over all the records that it must reach.' };
    }
    const key = [context.place, ...(context.variables?.keys() ?? [])].join();
    const known = procedure.checked.get(key);
    if (open.length + (known?.depth ?? 1) > MAX_PROCEDURE_DEPTH) {
      const message = `Procedures use one another more than ${MAX_PROCEDURE_DEPTH} deep.`;
      return { message, suggestion: "Join some of them into one." };
    }
    const expansion =
      known ?? this.#check(procedure, { ...context, procedures: this.visibleAt(context, topic) });
    procedure.checked.set(key, expansion);
    const caller = open.at(-1);
    if (caller) caller.depth = Math.max(caller.depth, expansion.depth + 1);
    return expansion.effects;
  }

  #check(procedure: Procedure, context: RuleContext): Expansion {
    const { block, topic, at } = procedure;
    for (const line of block.proseLines) topic.prose[line] = "";
    this.#checkForm(procedure);
    const frame = { procedure, depth: 1 };
    this.#open.push(frame);
    const { result, mistakes, warnings } = checkProcedure(procedure, context);
    this.#open.pop();
    for (const { code, start, end, message, suggestion } of [...mistakes, ...warnings])
      this.#report.add(code, slice(at, start, end), message, suggestion);
    return { effects: result, depth: frame.depth };
  }

  #checkForm({ block: { label }, twins, items, misaligned }: Procedure): void {
    const report = this.#report;
    const seen = new Map([["label", label]]);
    for (const twin of twins) report.once(seen, "label", twin.label, `The procedure ${quote(label.text)}`);
    if (items.length === 0) {
      const suggestion = 'Write its effects below the heading as a numbered list: "1. field := value".';
      report.add("missing", label, `The procedure ${quote(label.text)} has no numbered list.`, suggestion);
    }
    for (const item of misaligned) {
      const suggestion = "Indent it as far as the other items of its list.";
      report.add("broken-markdown", item, "This item stands between two levels of the list.", suggestion);
    }
  }
}
