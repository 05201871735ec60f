import type { JsonObject } from "../../../src/common/protocol/json.ts";
import type { Model } from "../../../src/language/model/model.ts";
import type { Driver, Reply } from "../driver.ts";
import { Finding } from "../finding.ts";
import { CANARY } from "../generate/features/probes.ts";
import { mayReadField, rolesOf } from "../model/access.ts";
import { printed } from "../model/values.ts";
import { OPERATOR, View } from "../model/view.ts";
import { entityOfId } from "../steps.ts";
import type { Turn } from "../walk/walk.ts";

// Ways round the grants that a twin seldom or never tries.

/** No reply, and above all no refusal, may hold the canary. */
export function checkCanary({ step, write }: Turn, reply: Reply): void {
  if (!("by" in step) || !JSON.stringify(reply.body).includes(CANARY)) return;
  const isReadable = [write.before, write.data].some((data) =>
    [...data.rows.values()].some(({ id, values }) =>
      Object.keys(values).some(
        (name) => values[name] === CANARY && mayReadField(data, write.asker, id, name),
      ),
    ),
  );
  if (!isReadable)
    throw new Finding(
      "leak",
      `The reply shows a field that ${step.by} may not read: ${JSON.stringify(reply.body)}`,
      "canary",
    );
}

/** A preview runs the effects. It must not show what they fetch into a field that the write would leave hidden. */
export async function checkPreview(driver: Driver, { step, refusal, write, state }: Turn): Promise<void> {
  const { subject, drafted, actor } = write;
  if (refusal || subject === null || !drafted || (step.kind !== "create" && step.kind !== "update")) return;
  const { data } = state;
  if (!data.rows.has(subject)) return;
  const fetched = [...data.row(subject).entity.fields.values()].filter(
    ({ name, system, type, sequence }) =>
      !system &&
      !sequence &&
      type.kind !== "parts" &&
      type.kind !== "referrers" &&
      printed(drafted.get(subject, name)) !== printed(data.get(subject, name)) &&
      !mayReadField(data, actor, subject, name),
  );
  if (fetched.length === 0) return;
  driver.setClock(data.now);
  const input = driver.translated(step.kind === "create" ? step.input : { ...step.input, id: step.id });
  const previewer = await driver.actor(actor);
  const { codes, body } = await driver.ask(() =>
    driver.engine.preview(previewer, entityOfId(subject), input),
  );
  const view = new View(data, OPERATOR).record(subject, false);
  const idsOnly = (json: unknown): string =>
    JSON.stringify(json, (key, value) => (key === "title" ? undefined : value));
  const shown = fetched.find(
    ({ name }) =>
      !codes && view[name] !== null && idsOnly((body as JsonObject)[name]) === idsOnly(view[name]),
  );
  if (shown)
    throw new Finding(
      "leak",
      `A preview shows what effects put in ${shown.name}, which ${actor} may not read.`,
      "preview of effects",
    );
}

/** Unless a grant names the field, an edit of one's own User must not change what the grants make of `me`. */
export function checkOwnGrants({ step, refusal, write }: Turn): void {
  const { before, drafted, actor } = write;
  if (
    refusal ||
    step.kind !== "update" ||
    step.id !== actor ||
    !drafted ||
    rolesOf(before, actor).includes("Admin")
  )
    return;
  const { spec } = before;
  if (Object.keys(step.input).some((name) => isNamed(spec, name))) return;
  const me = before.handle(step.id);
  for (const { entity, where, line } of spec.grants) {
    for (const record of before.all(entity).filter(({ id }) => id !== actor)) {
      const verdicts = [before, drafted].map((past) =>
        [where, before.row(record.id).entity.within].every((rule) =>
          before.holds(rule, { this: record, me: past.asPast(me) }),
        ),
      );
      if (!verdicts[0] && verdicts[1])
        throw new Finding(
          "escalation",
          `By editing their own User, ${actor} comes under the grant on line ${line} for ${record.id}.`,
        );
    }
  }
}

/** In the Fields of a grant on User, other than after `all except`. */
function isNamed({ grants, source }: Model, field: string): boolean {
  const lines = source.split("\n");
  return grants.some(({ entity, can, line }) => {
    const cells = (text = ""): string[] => text.split("|").map((cell) => cell.trim());
    const header = lines.slice(0, line).findLast((text) => /\|\s*Can\s*\|/.test(text));
    const fields = cells(lines[line - 1])[cells(header).indexOf("Fields")] ?? "";
    const named = fields.replace(/all except.*/, "").split(",");
    return (
      entity === "user" &&
      can === "update" &&
      named.some((each) => each.trim().toLowerCase().replaceAll(" ", "_") === field)
    );
  });
}
