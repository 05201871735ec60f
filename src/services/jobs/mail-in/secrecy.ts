import type { FlowNode } from "../../../language/model/flows.ts";
import { entityOf } from "../../../language/model/lookup.ts";
import type { MailReceiver } from "../../../language/model/mail.ts";
import type { Model } from "../../../language/model/model.ts";
import { writesOf } from "../../../language/model/writes.ts";

/**
 * Whether a message could tell one of these: by how it fares, by holding what Then stores in one, or by quoting a mail
 * that was made from one.
 */
export function carriesSecret(model: Model, receiver: MailReceiver, secrets: ReadonlySet<FlowNode>): boolean {
  const stored = writesOf(model, [receiver.effects]).flatMap((write): FlowNode[] => {
    if (write.kind !== "field" && write.kind !== "record") return [];
    const names = write.kind === "field" ? [write.field] : ["id", ...write.given];
    return names.flatMap((name) => entityOf(model, write.entity).fields.get(name) ?? []);
  });
  const quotable = [...model.calls.values()].flatMap(({ name, delivery }): FlowNode[] =>
    delivery.kind === "email" ? [`mail ${name}`] : [],
  );
  return [`receive ${receiver.name}` as const, ...stored, ...quotable].some((node) => secrets.has(node));
}
