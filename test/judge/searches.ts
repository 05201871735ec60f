import type { JsonObject } from "../../src/common/protocol/json.ts";
import type { Driver } from "./driver.ts";
import { Finding } from "./finding.ts";
import type { Data } from "./model/data.ts";
import { OPERATOR, type Reader, View } from "./model/view.ts";

// Holds the search index, which writes keep up, to what the model shows. It asks for one word that the record has or
// had. Every record with that word in a stored text or a reference's title must be found, and none that shows it nowhere.

const TEXTS = ["text", "long text", "email", "sequence"];

function wordsIn(texts: unknown): string[] {
  return (
    JSON.stringify(texts)
      .toLowerCase()
      .match(/[a-z]+/g) ?? []
  );
}

function storedTexts(data: Data, record: JsonObject): unknown[] {
  return [...data.row(record.id as string).entity.fields.values()].flatMap(
    ({ name, type, formula, system }) => {
      if (system || formula?.stored === false) return [];
      if (type.kind === "reference") return (record[name] as JsonObject | null)?.title ?? [];
      return TEXTS.includes(type.kind) ? (record[name] ?? []) : [];
    },
  );
}

export async function agreeOnSearch(
  driver: Driver,
  [before, data]: readonly [Data, Data],
  reader: Reader,
  id: string,
  turn: number,
): Promise<void> {
  const holders = [before, data].filter((each) => each.rows.has(id));
  const texts = holders.flatMap((each) => storedTexts(each, new View(each, OPERATOR).record(id, false)));
  const words = [...new Set(wordsIn(texts.filter((text) => /^[ -~]*$/.test(String(text)))))];
  const search = words[turn % words.length];
  const entity = holders[0]?.row(id).entity.name;
  if (!search || !entity) return;
  const actor = await driver.actor(reader);
  const { codes, body } = await driver.ask(() => driver.engine.list(actor, entity, { search, limit: 500 }));
  const found = codes ? [] : ((body as JsonObject).items as JsonObject[]).map((item) => item.id as string);
  const view = new View(data, reader);
  const shown = view.list(entity);
  const has = (values: unknown): boolean => wordsIn(values).some((word) => word.startsWith(search));
  const missed = Object.keys(shown).find(
    (each) => has(storedTexts(data, shown[each] as JsonObject)) && !found.includes(each),
  );
  // A screen can show a field of another record, which the record itself does not.
  const showsMore = data.spec.screens.some(
    (screen) => screen.entity === entity && screen.shows.some((path) => path.length > 1),
  );
  const extra = found.find((each) => !shown[each] || !(showsMore || has(view.record(each, true))));
  if (!missed && !extra) return;
  throw new Finding(
    reader === OPERATOR ? "values" : "visibility",
    `A search of ${entity} for "${search}", as ${reader ?? "a visitor"}, ${missed ? `misses ${missed}` : `finds ${extra}`}.`,
  );
}
