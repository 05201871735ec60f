import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { JsonObject } from "../../src/common/protocol/json.ts";
import type { ImportReport } from "../../src/common/protocol/transfer.ts";
import type { ImportRequest } from "../../src/services/transfer/import/api.ts";
import { importRows } from "../../src/services/transfer/import/run.ts";
import { everythingStored } from "../support/stored.ts";
import type { Dice } from "./dice.ts";
import type { Driver } from "./driver.ts";
import { Finding, firstDifference } from "./finding.ts";
import { peopleOf } from "./model/access.ts";
import type { Data } from "./model/data.ts";
import { OPERATOR, type Reader } from "./model/view.ts";
import type { Who } from "./steps.ts";
import { agreeOnSummaries } from "./summaries.ts";
import { Inputs } from "./walk/inputs.ts";

interface File {
  readonly reader: Reader;
  readonly request: Pick<ImportRequest, "entity" | "asIs">;
  readonly rows: readonly JsonObject[];
}

/** For each seed of a long run. */
export const IMPORTED_FILES = 3;

/** More than one statement stores, now and then. */
const ROW_COUNTS = [3, 6, 6, 30];

/** An import may have made some inactive. */
async function stillActive(driver: Driver, data: Data): Promise<Who[]> {
  const people = peopleOf(data);
  const lookUp = driver.engine.actorLookup("?");
  const actors = await Promise.all(people.map((person) => person && lookUp([driver.id(person)], "api")));
  return people.filter((person, index) => person === null || actors[index]);
}

function fileFor(data: Data, people: readonly Who[], dice: Dice): File {
  const entity = dice.pick([...data.spec.entities.values()]);
  const person = dice.any(people) ?? null;
  const inputs = new Inputs(data, dice, person);
  const stored = dice.some(data.all(entity.name), 0, 3);
  function made(): JsonObject {
    const holder = entity.parent && dice.any(data.all(entity.parent.entity));
    const fields = inputs.record(entity, null, () => true);
    return entity.parent && holder ? { ...fields, [entity.parent.field]: holder.id } : fields;
  }
  const rows = [
    ...stored.map(({ id }) => ({ id, ...inputs.record(entity, id, () => true) })),
    ...Array.from({ length: dice.pick(ROW_COUNTS) }, made),
  ];
  const reader = person !== null && dice.chance(0.3) ? person : OPERATOR;
  const request = { entity: entity.name, asIs: reader === OPERATOR && dice.chance(0.2) };
  return { reader, request, rows: dice.shuffled(rows) };
}

/** The indexes for orders are filled in the background meanwhile. */
async function storedBy(driver: Driver): Promise<object> {
  const tables = Object.entries(await everythingStored(driver));
  return Object.fromEntries(tables.filter(([name]) => !name.startsWith("_order")));
}

/** Gives the numbers of the rows that fail. */
async function compare(driver: Driver, { reader, request, rows }: File, path: string): Promise<Set<unknown>> {
  const actor = { ...(await driver.actor(reader)), channel: "import" as const };
  const run = (dryRun: boolean) =>
    driver.ask(async () => {
      const report = await importRows(driver.engine, actor, { ...request, path, dryRun, confirm: "all" });
      return { ...report, stored: null };
    });
  const about = `${reader} imports ${JSON.stringify(request)} from ${JSON.stringify(rows)}`;
  await writeFile(path, JSON.stringify(driver.translated([...rows])));
  const before = await storedBy(driver);
  const dry = await run(true);
  const change = firstDifference(before, await storedBy(driver));
  if (change) throw new Finding("values", `A dry run changes ${change.path}, as ${about}.`, "dry run");
  const real = await run(false);
  const difference = firstDifference(dry, real);
  if (difference) {
    const { path, left, right } = difference;
    const message = `The report has ${left} at ${path} in a dry run, and then ${right}, as ${about}.`;
    throw new Finding("values", message, "dry run");
  }
  return new Set((real.body as unknown as Partial<ImportReport>).failures?.map(({ row }) => row));
}

/** A dry run changes nothing, and reports what the import then does. A file that fails is tried again without those rows. */
export async function agreeOnImports(driver: Driver, data: Data, dice: Dice, count: number): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "ninefold-judge-"));
  try {
    for (let left = count; left > 0; left--) {
      const file = fileFor(data, await stillActive(driver, data), dice);
      const failed = await compare(driver, file, join(folder, "rows"));
      const rows = file.rows.filter((_, index) => !failed.has(index + 1));
      if (rows.length > 0 && rows.length < file.rows.length)
        await compare(driver, { ...file, rows }, join(folder, "rows"));
    }
    await agreeOnSummaries(driver, await stillActive(driver, data));
  } finally {
    await rm(folder, { recursive: true });
  }
}
