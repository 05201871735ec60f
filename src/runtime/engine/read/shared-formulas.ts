import type { Entity, Model } from "../../../language/model/model.ts";
import { firstRow, type Work } from "../../storage/database.ts";
import type { Deferral } from "../../storage/queries/deferred.ts";
import { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import { withGapsFilled } from "./deferred.ts";

/** With fewer records than this to each query of their formulas, one statement for all is quicker. */
const SHARERS = 8;

/** A page of at least so many records is slow if it takes so long for each. */
const SLOW = { records: 25, milliseconds: 0.2 };

/** How many pages then leave the formulas to their statement, before the engine has another try. */
const PAGES_BETWEEN_TRIES = 50;

/** A unit of work keeps each record that it has read. */
const MOST_PAGES_TO_A_UNIT = 25;

/** Gives the unit of work for one page's formulas, in the transaction that read the page. */
type UnitSource = UnitOfWork | (() => Work<UnitOfWork>);

/**
 * Reads the pages of a list whose records may have formulas over the same lists, such as each one's share of a total.
 * Once a page has proved slow, the engine works those out, once for all, unless the records turn out to share too little.
 */
export class SharedFormulas<Query> {
  readonly inline: Query;
  readonly #deferring: Query | null;
  /** False until a page has proved slow. Pages of an export are long, so they do not wait for that. */
  isDeferring = false;
  #inlinePages = 0;

  constructor(
    model: Model,
    entity: Entity,
    isShared: Deferral,
    queryWith: (defers: Deferral | null) => Query,
  ) {
    const hasShared = [...entity.fields.values()].some((field) => isShared(model, entity, field));
    this.inline = queryWith(null);
    this.#deferring = hasShared ? queryWith(isShared) : null;
  }

  page<Page extends { readonly items: readonly string[] }>(
    units: UnitSource,
    read: (query: Query) => Work<Page>,
  ): Work<Page> {
    if (!this.#deferring) return read(this.inline);
    if (!this.isDeferring || this.#inlinePages-- > 0) return this.#timed(read(this.inline));
    return this.#filled(units, read(this.#deferring));
  }

  *#timed<Page extends { readonly items: readonly string[] }>(read: Work<Page>): Work<Page> {
    const began = performance.now();
    // A page that is stopped at its deadline never comes back here.
    const wasDeferring = this.isDeferring;
    this.isDeferring = true;
    const page = yield* read;
    const { length } = page.items;
    this.isDeferring =
      wasDeferring || (length >= SLOW.records && performance.now() - began > length * SLOW.milliseconds);
    return page;
  }

  *#filled<Page extends { readonly items: readonly string[] }>(
    units: UnitSource,
    read: Work<Page>,
  ): Work<Page> {
    const page = yield* read;
    const unitOfWork = units instanceof UnitOfWork ? units : yield* units();
    const before = unitOfWork.queryCount;
    const items = yield* withGapsFilled(unitOfWork, page.items);
    const isWasteful = (unitOfWork.queryCount - before - 1) * SHARERS > items.length;
    this.#inlinePages = isWasteful ? PAGES_BETWEEN_TRIES : 0;
    return { ...page, items };
  }
}

/** For pages that each have a transaction of their own: keeps the sums from one to the next for as long as no data changes. */
export function unitsWhileUnchanged({ runtime, actor, now }: UnitOfWork): () => Work<UnitOfWork> {
  const atOneTime = { ...runtime, now: () => now };
  let kept: { readonly unitOfWork: UnitOfWork; readonly version: unknown; pages: number } | undefined;
  return function* () {
    const version = (yield* firstRow(runtime.dialect.dataVersion))?.[0];
    if (!kept || kept.version !== version || ++kept.pages >= MOST_PAGES_TO_A_UNIT)
      kept = { unitOfWork: new UnitOfWork(atOneTime, actor), version, pages: 0 };
    return kept.unitOfWork;
  };
}
