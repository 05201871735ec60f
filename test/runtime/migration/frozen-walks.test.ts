import { expect, test } from "vitest";
import { seeded } from "../engine/support.ts";
import { ACTIONS, FORMULAS, formulasOf, NaiveApp, rulesFor, sectionsOf } from "./frozen-model.ts";
import { CLI, living } from "./support.ts";

// For a longer search: FROZEN_WALKS=200 npx vitest run test/runtime/migration/frozen-walks
const WALKS = Number(process.env.FROZEN_WALKS ?? 4);
const STEPS = 50;
const NAMES = ["alder", "birch", "cedar", null];

/** A record as its id, and a number whatever its type. */
const plain = (value) =>
  typeof value === "string" && /^-?[\d.]+$/.test(value) ? Number(value) : (value?.id ?? value);
const inputOf = (fields) =>
  Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, value?.id ?? value]));

async function walk(seed: number) {
  const below = seeded(seed);
  const pick = (items) => items[below(items.length)];
  const some = (fields) => Object.fromEntries(Object.entries(fields).filter(() => below(2) === 0));
  const number = () => (below(6) === 0 ? null : below(10));
  const choicesFor = (key) => ({
    type: pick(FORMULAS[key].types),
    rule: pick(Object.keys(FORMULAS[key].rules)),
    when: pick(Object.keys(rulesFor(key))),
  });
  const naive = new NaiveApp({
    constants: { RATE: 2, LIMIT: 5 },
    formulas: Object.fromEntries(
      Object.keys(FORMULAS).map((key) => [key, { name: key, ...choicesFor(key) }]),
    ),
  });
  const app = await living(sectionsOf(naive.spec));
  const nameOf = (key) => naive.spec.formulas[key].name;
  const log = [];
  const met = { frozenApart: 0, refused: 0, migrated: 0 };
  /** A migration sets off no `auto`, so it can leave a customer in the wrong state until a write concerns them. */
  const unsettled = new Set();

  const fieldsOf = {
    product: () => ({ price: number() }),
    customer: () => ({ name: pick(NAMES), favourite: pick([...naive.products, null]) }),
    invoice: () => ({ net: number(), customer: pick([...naive.customers, null]), locked: below(3) === 0 }),
    line: () => ({ product: pick([...naive.products, null]), quantity: 1 + below(4), fixed: below(4) === 0 }),
  };

  const shownOf = (record, entity) => formulasOf(entity).map((key) => plain(record[nameOf(key)]));
  const expectedOf = (record, entity) => formulasOf(entity).map((key) => plain(naive.of(record, key)));
  function expectShown(shown, invoice) {
    expect([shownOf(shown, "invoice"), ...shown.lines.map((line) => shownOf(line, "line"))]).toEqual([
      expectedOf(invoice, "invoice"),
      ...invoice.lines.map((line) => expectedOf(line, "line")),
    ]);
  }

  async function write(entity, record) {
    const fields = record ? some(fieldsOf[entity]()) : fieldsOf[entity]();
    const input = inputOf(fields);
    const target = record ?? {
      state: "Draft",
      lines: [],
      kept: new Map(),
      before: null,
      during: null,
      overall: null,
    };
    if (!record) naive[`${entity}s`].push(target);
    Object.assign(target, fields);
    if (entity === "invoice" && below(2) === 0) {
      const added = Array.from({ length: below(3) }, () => ({ invoice: target, kept: new Map() }));
      target.lines = [...target.lines.filter(() => below(5) > 0), ...added];
      input.lines = target.lines.map((line) => {
        const changes = line.id ? some(fieldsOf.line()) : fieldsOf.line();
        return { ...(line.id && { id: line.id }), ...inputOf(Object.assign(line, changes) && changes) };
      });
    }
    log.push(`${entity} ${record?.id ?? "new"} ${JSON.stringify(input)}`);
    naive.settle();
    const engine = app.engine();
    if (entity === "invoice")
      expectShown(JSON.parse(await engine.preview(CLI, entity, { id: record?.id, ...input })), target);
    const reply = JSON.parse(
      (await (record ? engine.update(CLI, entity, record.id, input) : engine.create(CLI, entity, input)))
        .json,
    );
    target.id = reply.id;
    for (const [index, line] of (reply.lines ?? []).entries()) target.lines[index].id = line.id;
  }

  async function act(invoice) {
    const action = pick(ACTIONS[invoice.state]);
    log.push(`${action} ${invoice.id}`);
    naive.act(invoice, action);
    naive.settle();
    expectShown(JSON.parse((await app.engine().act(CLI, "invoice", invoice.id, action, {})).json), invoice);
  }

  async function migrate(step) {
    const formulas = Object.entries(naive.spec.formulas).map(([key, { was: _, ...formula }]) => {
      const renamed = below(8) === 0 && { name: `${key}_${step}`, was: formula.name };
      return [key, { ...formula, ...(below(3) === 0 && some(choicesFor(key))), ...renamed }];
    });
    const constants = { ...naive.spec.constants, ...some({ RATE: 2 + below(5), LIMIT: 3 + below(4) }) };
    const spec = { constants, formulas: Object.fromEntries(formulas) };
    log.push(JSON.stringify(spec));
    const recompute = naive.thawsUnder(spec) || naive.altersUnder(spec);
    if (recompute) {
      expect(await app.refused(sectionsOf(spec))).toContain("--recompute");
      met.refused++;
      if (below(2) === 0) return;
    }
    await app.edit(sectionsOf(spec), [], { recompute });
    naive.settle(spec);
    met.migrated++;
    for (const customer of naive.customers) {
      if ((await app.read("customer", customer.id)).state !== naive.sizeOf(customer)) unsettled.add(customer);
    }
  }

  async function compare() {
    const { invoices } = naive;
    for (const invoice of invoices) {
      const shown = await app.read("invoice", invoice.id);
      expectShown(shown, invoice);
      const { before, during, overall, state } = invoice;
      expect(shown).toMatchObject({ before, during, overall, state });
    }
    for (const [index, { state }] of (await app.list("customer", { sort: "id" })).entries()) {
      const customer = naive.customers[index];
      if (state === naive.sizeOf(customer)) unsettled.delete(customer);
      else expect(unsettled).toContain(customer);
    }
    const ids = async (options) =>
      (await app.list("invoice", { sort: "id", ...options })).map(({ id }) => id);
    const those = (holds) => invoices.filter(holds).map(({ id }) => id);
    const key = pick(["gross", "twice", "total"]);
    const value = (invoice) => naive.of(invoice, key);
    const least = below(20);
    expect(await ids({ where: `${nameOf(key)} >= ${least}` })).toEqual(
      those((each) => (value(each) ?? -1) >= least),
    );
    const rank = (invoice) => value(invoice) ?? Number.MAX_SAFE_INTEGER;
    expect(await ids({ sort: nameOf(key) })).toEqual(
      invoices.toSorted((a, b) => rank(a) - rank(b)).map(({ id }) => id),
    );
    expect(await ids({ where: `${nameOf("gift")}.price > 4` })).toEqual(
      those((each) => naive.of(each, "gift")?.price > 4),
    );
    const { items } = await app.engine().totals(CLI, "invoice", { measure: `sum:${nameOf(key)}` });
    expect(Number(items[0].value)).toBe(invoices.reduce((total, each) => total + (value(each) ?? 0), 0));
    const word = pick(["alder", "birch", "shut"]);
    expect(await ids({ search: word })).toEqual(
      those((each) => [naive.of(each, "printed"), each.customer?.name].includes(word)),
    );
    for (const [record, each] of naive.cells()) {
      const live = FORMULAS[each].rules[naive.spec.formulas[each].rule](
        record,
        naive.spec.constants,
        naive.of,
      );
      if (live !== naive.of(record, each)) met.frozenApart++;
    }
  }

  try {
    for (const entity of ["product", "product", "customer", "customer", "invoice", "invoice"])
      await write(entity);
    for (let step = 0; step < STEPS; step++) {
      await pick([
        () => write("product", pick(naive.products)),
        () => write("customer", pick(naive.customers)),
        () => write("invoice", naive.invoices.length < 5 ? undefined : pick(naive.invoices)),
        () => write("invoice", pick(naive.invoices)),
        () => act(pick(naive.invoices)),
        () => act(pick(naive.invoices)),
        () => migrate(step),
      ])();
      await compare();
    }
  } catch (error) {
    error.message += `\n${JSON.stringify(naive.spec)}\n${log.slice(-5).join("\n")}`;
    throw error;
  }
  return met;
}

test.each(Array.from({ length: WALKS }, (_, index) => index + 1))(
  "frozen values agree with a naive model through writes and migrations, with seed %i",
  async (seed) => {
    const { frozenApart, refused, migrated } = await walk(seed * 7919);
    expect(frozenApart).toBeGreaterThan(0);
    expect(refused + migrated).toBeGreaterThan(0);
  },
);
