import type { SingleRecord } from "../../common/protocol/records.ts";
import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Entity, Field } from "../../language/model/model.ts";
import { type Actor, type Engine, operator, Problem } from "../../runtime/engine/index.ts";
import { isWritable } from "../../runtime/policy/permits.ts";
import { type Attempt, firstRecords, type Input, sampleInput, sampleOf } from "./sample-input.ts";
import { VARIATIONS } from "./sample-values.ts";

const AUTHOR = operator("cli");
const RECORDS = 6;

/** An edit must show within a second, however many entities there are. */
const BUDGET_MS = 400;

function slugOf(label: string, index: number): string {
  return (
    label
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.join("-") ?? `role-${index}`
  );
}

/** Makes accounts and records through the engine, as the people who may, so that they obey every rule. */
export class Sampler {
  readonly notes: string[] = [];
  readonly #engine: Engine;
  #actors: Actor[] = [];
  #addedIds: string[] = [];

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** Adds an account for each role that nobody has, and one with no role. Gives everyone's id. */
  async addAccounts(): Promise<string[]> {
    const engine = this.#engine;
    const user = entityOf(engine.model, "user");
    const present = await firstRecords(this.#engine, AUTHOR, "user");
    const added: { id: string; role: string }[] = [];
    for (const [index, role] of ["Member", ...engine.model.roles.map(({ label }) => label)].entries()) {
      const roles = role === "Member" ? [] : [role];
      if (present.some((each) => (role === "Member" ? true : (each.roles as string[]).includes(role))))
        continue;
      const given = {
        name: `Demo ${role}`,
        email: `${slugOf(role, index)}@example.com`,
        roles,
        active: true,
      };
      const id = await this.#untilAccepted(user.plural, [AUTHOR], index, async (attempt) => {
        const input = await sampleInput(this.#engine, user, "", (field) => field.required === true, attempt);
        return (await engine.create(AUTHOR, "user", { ...input, ...given })).id;
      });
      if (id) added.push({ id, role });
    }
    await this.#linkAccounts(user, added);
    this.#addedIds = added.map(({ id }) => id);
    await this.#loadActors();
    return this.#actors.flatMap(({ user: each }) => each?.id ?? []);
  }

  async #loadActors(): Promise<void> {
    const users = await firstRecords(this.#engine, AUTHOR, "user");
    const actors = await Promise.all(
      users.map(({ email }) => this.#engine.actorByEmail(email as string, "page")),
    );
    this.#actors = actors.filter((actor) => actor !== null);
  }

  /** The accounts all join one company or team, as grants such as `team = me.team` would else allow nothing. */
  async #placeAccountsIn(entity: Entity): Promise<void> {
    for (const field of entityOf(this.#engine.model, "user").fields.values()) {
      if (!isWritable(field) || field.type.kind !== "reference" || field.type.entity !== entity.name)
        continue;
      const [first] = await firstRecords(this.#engine, AUTHOR, entity.name);
      if (!first) return;
      await Promise.allSettled(
        this.#addedIds.map((id) => this.#engine.update(AUTHOR, "user", id, { [field.name]: first.id })),
      );
      await this.#loadActors();
    }
  }

  /** A field such as Manager points at the account of that role, so that rules about it have a case. */
  async #linkAccounts(user: Entity, added: readonly { id: string; role: string }[]): Promise<void> {
    for (const field of user.fields.values()) {
      if (!isWritable(field) || field.type.kind !== "reference" || field.type.entity !== "user") continue;
      const target =
        added.find(({ role }) => role.toLowerCase() === field.label.toLowerCase()) ?? added.at(-1);
      const others = added.filter((each) => each !== target);
      await Promise.allSettled(
        others.map(({ id }) => this.#engine.update(AUTHOR, "user", id, { [field.name]: target?.id })),
      );
    }
  }

  /** Fills each entity that is empty, after those that it refers to. */
  async addRecords(): Promise<void> {
    const { model } = this.#engine;
    const deadline = performance.now() + BUDGET_MS;
    const visited = new Set<Entity>([entityOf(model, "user")]);
    const visit = async (entity: Entity): Promise<void> => {
      if (visited.has(entity)) return;
      visited.add(entity);
      for (const { type } of entity.fields.values())
        if ("entity" in type && type.kind !== "referrers") await visit(entityOf(model, type.entity));
      if (entity.parent || performance.now() > deadline) return;
      if ((await firstRecords(this.#engine, AUTHOR, entity.name)).length === 0)
        await Promise.all(Array.from({ length: RECORDS }, (_, index) => this.#addRecord(entity, index)));
      await this.#placeAccountsIn(entity);
    };
    for (const entity of model.entities.values()) await visit(entity);
  }

  async #addRecord(entity: Entity, index: number): Promise<void> {
    const engine = this.#engine;
    const permitsOf = (actor: Actor) => engine.unitOfWork(actor).access.permits(entity, "create");
    const creators = this.#actors.filter((actor) => permitsOf(actor).length > 0);
    const id = await this.#untilAccepted(
      entity.plural,
      creators.length > 0 ? creators : [AUTHOR],
      index,
      async (attempt) => {
        const mayWrite = (field: Field, path: string): boolean =>
          (field.required === true || !field.managed) &&
          permitsOf(attempt.actor).some(({ fields }) => fields.has(path));
        return (
          await engine.create(
            attempt.actor,
            entity.name,
            await sampleInput(this.#engine, entity, "", mayWrite, attempt),
            { confirm: "unasked" },
          )
        ).id;
      },
    );
    // The records go different lengths of the way, so that most states have one.
    for (let step = 0; id && entity.workflow && step < Math.ceil(index / 2); step++)
      await this.#advance(entity, id, index);
  }

  async #advance(entity: Entity, id: string, index: number): Promise<void> {
    const engine = this.#engine;
    const moves = [];
    for (const actor of this.#actors) {
      const reply = await engine.get(actor, entity.name, id, { view: true }).catch(() => null);
      const offers = reply ? ((JSON.parse(reply.json) as SingleRecord)._view?.actions ?? []) : [];
      moves.push(
        ...offers
          .filter(({ refusal, to }) => refusal === null && to !== null)
          .map((offer) => ({ actor, offer })),
      );
    }
    const order = [...(entity.workflow?.actions.keys() ?? [])];
    moves.sort((a, b) => order.indexOf(a.offer.name) - order.indexOf(b.offer.name));
    const move = index === RECORDS - 2 ? moves.at(-1) : moves[0];
    if (!move) return;
    await this.#untilAccepted(null, [move.actor], index, async (attempt) => {
      const input: Input = {};
      for (const { field, optional } of move.offer.asks)
        if (!optional)
          input[field] = await sampleOf(this.#engine, fieldOf(entity, field), field, () => true, attempt);
      return (await engine.act(move.actor, entity.name, id, move.offer.name, input, { confirm: "unasked" }))
        .id;
    });
  }

  /** Null if every variation is refused, which is noted under `subject`. */
  async #untilAccepted(
    subject: string | null,
    actors: readonly Actor[],
    index: number,
    write: (attempt: Attempt) => Promise<string>,
  ): Promise<string | null> {
    const avoided = new Set<string>();
    let first = "";
    for (let variation = 0; variation < VARIATIONS; variation++) {
      try {
        const actor = actors[(index + Math.floor(variation / 3)) % actors.length] as Actor;
        return await write({ actor, index, variation, avoided });
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        first ||= error.message;
        if (variation >= 2)
          for (const { field } of error.failures) avoided.add(field?.replace(/\.\d+/g, "") ?? "");
      }
    }
    const note = `Some sample ${subject} were refused: ${first}`;
    if (subject !== null && !this.notes.includes(note)) this.notes.push(note);
    return null;
  }
}
