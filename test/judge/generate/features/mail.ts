import { effectsAt } from "../effects.ts";
import { type Feature, factAt } from "./feature.ts";

// Section 7. A walk, like a proof, may bring a message in answer to any record, whether or not it was mailed.

const WHENS = ["not(request.automatic)", 'request.subject != ""', "thread = null", "thread != null"];

export const MAIL_IN: Feature = {
  name: "mail in",
  share: 0.15,
  add(plan) {
    const { dice } = plan;
    const entity = dice.pick(plan.roots);
    const place = { entity: null, variables: [{ text: "thread", entity }] };
    const field = dice.any(entity.fields.filter(({ kind, cells }) => kind === "text" && !cells?.Formula));
    const stored = `thread.${field?.name} := request.${dice.pick(["subject", "text", "name", "from"])}`;
    const effects = [effectsAt(plan, place), field && dice.chance(0.5) ? stored : ""]
      .filter(Boolean)
      .join("; ");
    const keys = {
      Receive: "mail env.IMAP_URL",
      For: entity.label,
      When: dice.pick(["", "", dice.pick(WHENS), factAt(plan, place)]),
      Then: dice.chance(0.5) ? effects : `if thread != null (${effects})`,
    };
    if (effects) plan.calls.push({ name: "Mailbox", entity: null, keys });
  },
};
