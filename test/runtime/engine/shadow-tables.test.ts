import { expect, onTestFinished, test } from "vitest";
import { withCombinedInserts } from "../../../src/runtime/storage/combined-inserts.ts";
import {
  execute,
  executeAll,
  rows,
  type SqlValue,
  type Work,
} from "../../../src/runtime/storage/database.ts";
import { openDatabase } from "../../../src/runtime/storage/open.ts";
import { inDialect } from "../../../src/runtime/storage/schema/system-tables.ts";
import { ShadowTables } from "../../../src/runtime/storage/shadow-tables.ts";
import { freshDatabase } from "../../support/database.ts";
import { seeded } from "./support.ts";

const TABLES = 6;
const names = Array.from({ length: TABLES }, (_, index) => [`item${index}`, `count${index}`] as const);

/** Random statements of every form, with the rows of each. Each pair of tables is used in turn, so that each begins uncopied. */
function* statements(seed: number): Work<unknown[]> {
  const random = seeded(seed);
  const small = () => BigInt(random(6));
  const found: unknown[] = [];
  for (const [item, count] of names) {
    const upsert = `INSERT INTO ${count} (last, kind, n) VALUES (1, ?, ?) ON CONFLICT (n, kind) DO UPDATE SET last = ${count}.last + 1 RETURNING last`;
    const byKey: (() => [string, SqlValue[]])[] = [
      () => [`INSERT INTO ${item} (a, b) VALUES (?, ?)`, [small(), small()]],
      () => [`UPDATE ${item} SET a = ?, b = b + 1 WHERE a = ?`, [small(), small()]],
      () => [`DELETE FROM ${item} WHERE a = ? AND b = ?`, [small(), small()]],
      () => [`SELECT a, b FROM "${item}" t WHERE t.a = ? ORDER BY b`, [small()]],
      () => [`SELECT count(*) FROM ${item} WHERE b > ?`, [small()]],
      () => [
        `SELECT (SELECT count(*) FROM ${item} WHERE a = ?) UNION SELECT b FROM ${item} WHERE b < ? ORDER BY 1`,
        [small(), small()],
      ],
      () => [upsert, [small(), small()]],
      () => [`DELETE FROM ${count} WHERE n = ?`, [small()]],
    ];
    const whole: typeof byKey = [
      () => [`UPDATE ${item} SET b = 0 WHERE b > ?`, [small()]],
      () => [`SELECT count(*) FROM ${item}, ${count} WHERE a = n AND last > ?`, [small()]],
      () => [`DELETE FROM ${count} WHERE n IN (SELECT a FROM ${item} WHERE b = ?)`, [small()]],
    ];
    for (let group = 0; group < 8; group++) {
      yield* execute("SAVEPOINT rows");
      for (let left = random(4) === 0 ? random(60) : 0; left > 0; left--)
        yield* execute(`INSERT INTO "${item}" (a, b) VALUES (?, ?)`, [small(), small()]);
      for (let step = 0; step < 5; step++) {
        const forms = random(15) === 0 ? whole : byKey;
        const [sql, parameters] = forms[random(forms.length)]?.() ?? [""];
        found.push([sql, yield* rows(sql, parameters)]);
      }
      if (random(3) === 0) yield* execute("ROLLBACK TO rows");
      yield* execute("RELEASE rows");
    }
    found.push(yield* rows(`SELECT a, b FROM ${item} ORDER BY position`));
    found.push(yield* rows(`SELECT * FROM ${count} ORDER BY 1, 2`));
  }
  return found;
}

test("shadows give what the real tables would, hold up no write, and leave nothing", async () => {
  const { location, remove } = await freshDatabase();
  const database = await openDatabase(location);
  onTestFinished(() => database.close().then(remove));
  const schema = names.flatMap(([item, count]) => [
    `CREATE TABLE ${item} (position INTEGER PRIMARY KEY, a BIGINT, b BIGINT)`,
    `CREATE INDEX ${item}__a ON ${item} (a)`,
    `CREATE TABLE ${count} (kind BIGINT, n BIGINT, last BIGINT, PRIMARY KEY (n, kind))`,
    `INSERT INTO ${item} (a, b) VALUES (0, 1), (1, 1), (1, 2), (2, 0), (3, 3), (4, 5), (5, 2)`,
    `INSERT INTO ${count} VALUES (0, 0, 7), (1, 1, 2), (2, 1, 9), (3, 4, 1), (5, 2, 4)`,
  ]);
  await database.write(() => executeAll(inDialect(database.dialect, schema)));
  for (const seed of [1, 2]) {
    const before = await database.read(() => rows("SELECT * FROM count0 ORDER BY 1, 2"));
    const real = await database.hold("dryRun", (step) => step(statements(seed)));
    const shadowed = await database.hold("shadow", async (step) => {
      const shadows = new ShadowTables(database.dialect);
      await database.write(() => execute("UPDATE item0 SET b = b + 1"));
      const found = await step(withCombinedInserts(shadows.run(statements(seed))));
      await database.write(() => execute("UPDATE count0 SET last = last"));
      return found;
    });
    expect(shadowed).toEqual(real);
    expect(await database.read(() => rows("SELECT * FROM count0 ORDER BY 1, 2"))).toEqual(before);
  }
});
