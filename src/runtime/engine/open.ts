import { randomUUID } from "node:crypto";
import type { Attachment } from "../../common/protocol/records.ts";
import { storedSpellings } from "../../common/values/email.ts";
import type { EndedActorLink } from "../../language/model/actor-links.ts";
import type { Model } from "../../language/model/model.ts";
import { type Contention, type Database, Unavailable, type Work } from "../storage/database.ts";
import type { FileStore } from "../storage/files/store.ts";
import { endedActorLinks } from "../storage/queries/actor-links.ts";
import { catchUpSearchIndexes } from "../storage/search/maintenance.ts";
import { actorOf, currentWriter, currentWriterAndRow, selectUserSql } from "./actors.ts";
import { type Actor, type ActorLookup, anonymous, type Engine, operator, type WriteOptions } from "./api.ts";
import { describeFor } from "./describe.ts";
import { documentsOf, type PdfMaker, withPdfSizes } from "./documents/api.ts";
import { storeImages } from "./documents/images.ts";
import { deletedOf } from "./erasure/api.ts";
import { removeErasedBytes } from "./erasure/erased-bytes.ts";
import { uploadOutside } from "./external-files.ts";
import { attachmentOf, requireFile, requireFit, requireUploader, storeUpload } from "./files.ts";
import { confiningLinks } from "./links/confinement.ts";
import { createIfEmpty, migrate, requireMigrated } from "./migration/migrate.ts";
import { bulleted } from "./migration/report.ts";
import { Problem } from "./problem.ts";
import { readWithDeadline, withConcurrencyLimit } from "./read/deadlines.ts";
import { historyOf } from "./read/history.ts";
import { listRecords } from "./read/list.ts";
import { readOptimistically } from "./read/optimistic-read.ts";
import { OrderIndexes, type OrderThresholds } from "./read/order-indexes.ts";
import { getRecord } from "./read/record.ts";
import { totalRecords } from "./read/totals.ts";
import { type FencedDatabase, fencedByFormat, requireRevision, revisionOf } from "./revision.ts";
import { createRuntime, type Runtime } from "./runtime.ts";
import { SummaryUpkeep } from "./summaries/upkeep.ts";
import { withinBudget } from "./unit-of-work/budget.ts";
import { isId } from "./unit-of-work/ids.ts";
import { UnitOfWork } from "./unit-of-work/unit-of-work.ts";
import { hasActiveAdmin } from "./write/accounts.ts";
import { batchesOf } from "./write/batches.ts";
import { allChoices, DRAFT_SECONDS, narrowChoices, narrowedChoices, readPicker } from "./write/choices.ts";
import { contentionOf, type Intent } from "./write/contention.ts";
import { digestOfBytes, once } from "./write/idempotency.ts";
import { previewRecord } from "./write/preview.ts";
import { actOnRecord, createRecord, deleteRecord, updateRecord } from "./write/record-writes.ts";
import { Transaction } from "./write/transaction.ts";

export interface EngineOptions {
  readonly model: Model;
  readonly database: Database;
  /** Where new files' bytes go; into the database unless given. */
  readonly fileStore?: FileStore;
  /** Without it, a document is kept as its content, and cannot be opened. */
  readonly makePdf?: PdfMaker;
  /** Milliseconds since 1970; the system's clock unless given. */
  readonly clock?: () => number;
  /** Gives what `env.NAME` stands for; the process's environment unless given. */
  readonly env?: (name: string) => string | null;
  /**
   * False refuses a database that would have to change, and `if empty` does so unless it is empty. To migrate or
   * upgrade one stops the nodes that are serving it.
   */
  readonly migrate?: boolean | "if empty";
  /** When an order gets an index in the background. Tests lower them. */
  readonly orderThresholds?: OrderThresholds;
  /** Takes the report of a migration. */
  readonly log?: (text: string) => void;
}

export function runtimeOf(
  { model, database, clock = Date.now, env }: EngineOptions,
  endedLinks: readonly EndedActorLink[] = [],
): Runtime {
  return createRuntime(
    model,
    database.dialect,
    clock,
    env ?? ((name) => process.env[name] || null),
    endedLinks,
  );
}

/** Upgrades the database and brings it to the model, if that loses nothing. If it throws, the database has been closed. */
export async function openEngine(options: EngineOptions): Promise<Engine> {
  const { model, database, clock = Date.now, log } = options;
  const fenced = fencedByFormat(database);
  let runtime = runtimeOf(options);
  let upkeep: SummaryUpkeep;
  try {
    if (options.migrate === "if empty") await createIfEmpty(runtime, database);
    if ((options.migrate ?? true) !== true) await requireMigrated(runtime, database);
    else {
      const { created, changes, behaviour, breaches, snapshot } = await migrate(runtime, database);
      await storeImages(model, database);
      const copy = snapshot ? `\nThe database as it was is in ${snapshot}.` : "";
      if (!created && changes.length > 0) log?.(`The database was migrated:\n${bulleted(changes)}${copy}`);
      if (behaviour.length > 0) log?.(`The specification has changed:\n${bulleted(behaviour)}`);
      if (breaches.length > 0) log?.(`Stored records break a new rule:\n${bulleted(breaches)}`);
      await catchUpSearchIndexes(model, database);
    }
    runtime = runtimeOf(options, await database.read(endedActorLinks));
    upkeep = new SummaryUpkeep(runtime, fenced, log);
    await upkeep.start((options.migrate ?? true) === true);
  } catch (error) {
    await database.close();
    throw error;
  }
  const revision = revisionOf(model, database.dialect);
  return confiningLinks(engineOf(runtime, fenced, clock, revision, upkeep, options));
}

function engineOf(
  runtime: Runtime,
  database: FencedDatabase,
  clock: () => number,
  revision: string,
  upkeep: SummaryUpkeep,
  { fileStore: store, makePdf, orderThresholds: thresholds }: EngineOptions,
): Engine {
  const { model } = runtime;
  const documents = documentsOf(runtime, database, store, makePdf);
  const orderIndexes = new OrderIndexes({ model, database, revision, clock, thresholds });
  const inBatches = batchesOf(runtime, database, revision);
  const byEmail = lookUpBy("email = ?");

  function lookUpBy(condition: string): ActorLookup {
    const sql = selectUserSql(runtime, condition);
    return async (parameters, channel) =>
      actorOf(runtime, (await database.query({ sql, parameters, isLookup: true }))[0], channel);
  }

  function read<Result>(actor: Actor, work: (unitOfWork: UnitOfWork) => Work<Result>): Promise<Result> {
    return database.read(() => work(new UnitOfWork(runtime, actor)));
  }

  function* begin(actor: Actor, { entity: name = "", id }: Partial<Intent> = {}): Work<Transaction> {
    const entity = model.entities.get(name);
    if (!entity || !isId(id)) return new Transaction(runtime, yield* currentWriter(runtime, actor, revision));
    const { writer, row } = yield* currentWriterAndRow(runtime, actor, revision, entity, id);
    const transaction = new Transaction(runtime, writer);
    transaction.record(name, id).row = row;
    return transaction;
  }

  function* transact<Result>(
    begun: Work<Transaction>,
    work: (transaction: Transaction) => Work<Result>,
  ): Work<Result> {
    return yield* work(yield* begun);
  }

  function* attempt<Result>(
    begun: Work<Transaction>,
    work: (transaction: Transaction) => Work<Result>,
  ): Work<{ result: Result; transaction: Transaction }> {
    const transaction = yield* begun;
    const result = yield* work(transaction);
    yield* orderIndexes.catchUp();
    return { result, transaction };
  }

  /** The statement that checks the revision also reads tables, and so fails by itself once a migration has changed them. */
  async function explainIfOutdated(error: unknown): Promise<never> {
    if (!(error instanceof Problem || error instanceof Unavailable))
      await database.read(() => requireRevision(revision));
    throw error;
  }

  async function write<Result>(
    actor: Actor,
    contention: Contention,
    work: (transaction: Transaction) => Work<Result>,
    intent?: Intent,
  ): Promise<Result> {
    const { result, transaction } = await database
      .write(() => attempt(begin(actor, intent), work), contention, "checks the revision")
      .catch(explainIfOutdated);
    await upkeep.afterWrite();
    // The sweep does this once for many timers. It also does what fails here, and logs why.
    if (transaction.concernsRetention && transaction.retention.hasErased && actor.channel !== "timer")
      await Promise.allSettled([removeErasedBytes(database, store)]);
    const { keptDocuments } = transaction;
    return keptDocuments.length > 0 ? withPdfSizes(documents, keptDocuments, result) : result;
  }

  /** A write that someone is waiting for. What happens by itself has no budget, since nobody could make it smaller. */
  function request<Result>(
    actor: Actor,
    intent: Intent,
    options: WriteOptions,
    work: (transaction: Transaction) => Work<Result>,
  ): Promise<Result> {
    const contention = contentionOf(model, intent, options);
    return withinBudget((limited) =>
      write(
        actor,
        contention,
        (transaction) => {
          transaction.endsWithReply = true;
          return work(limited(transaction));
        },
        intent,
      ),
    );
  }

  function dryRun<Result>(actor: Actor, work: (transaction: Transaction) => Work<Result>): Promise<Result> {
    return database.dryRun(() => transact(begin(actor), work));
  }

  return {
    model,
    database,
    clock,
    env: runtime.env,
    newId: runtime.newId,
    deleted: deletedOf(runtime, database, store, (actor, lock, work) =>
      write(actor, { locks: [lock] }, work),
    ),

    documents,
    orderIndexes,
    fileStore: store,

    inspect: read,
    unitOfWork: (actor) => new UnitOfWork(runtime, actor),
    // The indexes of orders take in a large write afterwards.
    inBatches: (...given) => inBatches(...given).finally(() => orderIndexes.noteStale()),
    writeTransaction: (actor, work) => write(actor, {}, work),
    systemWrite: (channel, work, contention = {}) => write(anonymous(channel), contention, work),
    requireReady: () => database.read(() => requireRevision(revision)),

    actorLookup: (userIdSql) => lookUpBy(`id = (${userIdSql})`),
    async actorByEmail(email, channel) {
      for (const spelling of storedSpellings(email)) {
        const actor = await byEmail([spelling], channel);
        if (actor) return actor;
      }
      return null;
    },
    hasAdmin: () => read(operator("engine"), hasActiveAdmin),
    describe: (actor) => describeFor(runtime.accessOf(actor)),

    async list(actor, entity, options = {}) {
      upkeep.onRead();
      return listRecords(database, orderIndexes, new UnitOfWork(runtime, actor), entity, options);
    },
    async totals(actor, entity, options) {
      upkeep.onRead();
      return totalRecords(database, new UnitOfWork(runtime, actor), entity, options);
    },
    get: (actor, entity, id, options) =>
      withinBudget((limited) =>
        readOptimistically(database, () =>
          getRecord(limited(new UnitOfWork(runtime, actor)), entity, id, options?.view),
        ),
      ),
    history: (actor, entity, id, options = {}) =>
      read(actor, (unitOfWork) => historyOf(unitOfWork, entity, id, options)),
    async download(actor, entity, id, fileId) {
      await read(actor, (unitOfWork) => requireFile(unitOfWork, entity, id, fileId));
      return documents.file(fileId);
    },
    async choices(actor, entity, request) {
      const unitOfWork = new UnitOfWork(runtime, actor);
      const picker = readPicker(unitOfWork, entity, request);
      if (!picker.field.chooseFrom)
        return readWithDeadline(database, actor, () => allChoices(unitOfWork, picker, orderIndexes));
      const narrowed = await withConcurrencyLimit(database, actor, DRAFT_SECONDS, () =>
        dryRun(actor, (transaction) => {
          transaction.budget.limit();
          return narrowChoices(transaction, picker);
        }),
      );
      return readWithDeadline(database, actor, () => narrowedChoices(unitOfWork, picker, narrowed));
    },
    preview: (actor, entity, input) =>
      withinBudget((limited) =>
        dryRun(actor, (transaction) => previewRecord(limited(transaction), entity, input)),
      ),

    create: (actor, entity, input, options = {}) =>
      request(actor, { entity }, options, (transaction) => createRecord(transaction, entity, input, options)),
    update: (actor, entity, id, input, options = {}) =>
      request(actor, { entity, id }, options, (transaction) =>
        updateRecord(transaction, entity, id, input, options),
      ),
    act: (actor, entity, id, action, input, options = {}) =>
      request(actor, { entity, id, action }, options, (transaction) =>
        actOnRecord(transaction, entity, id, action, input, options),
      ),
    delete: (actor, entity, id, options = {}) =>
      request(actor, { entity, id }, options, (transaction) =>
        deleteRecord(transaction, entity, id, options),
      ),
    requireUploader: (actor) => requireUploader(new UnitOfWork(runtime, actor)),
    async upload(actor, file, { idempotencyKey: key } = {}) {
      requireUploader(new UnitOfWork(runtime, actor));
      requireFit(model, file);
      // Wholly random, since for someone not signed in the id is the only proof of having uploaded it.
      const id = randomUUID();
      const body = key === undefined ? null : [file.name, await digestOfBytes(file.bytes)];
      const commit = (): Promise<Attachment> =>
        write(actor, {}, function* (transaction) {
          requireUploader(transaction);
          const storing = storeUpload(transaction, id, file, store ? "s3" : "database");
          const stored = yield* once(transaction, { key, route: ["/files"], body }, storing);
          return yield* attachmentOf(stored.id);
        });
      return store ? uploadOutside({ database, store, clock }, id, file.bytes, commit) : commit();
    },

    close() {
      orderIndexes.stop();
      return upkeep.stop().then(() => database.close());
    },
  };
}
