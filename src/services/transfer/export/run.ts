import { Readable } from "node:stream";
import type { ExportFormat } from "../../../common/protocol/transfer.ts";
import type { Entity } from "../../../language/model/model.ts";
import type { Actor, Engine, ListOptions } from "../../../runtime/engine/index.ts";
import {
  Problem,
  RecordFinder,
  readWithDeadline,
  requireReadableEntity,
  wholeList,
} from "../../../runtime/engine/index.ts";
import type { Step } from "../../../runtime/storage/database.ts";
import type { ListPage } from "../../../runtime/storage/queries/list.ts";
import { runInSlices } from "../../../runtime/storage/run.ts";
import { givingWay, recordsInPieces } from "../pieces.ts";
import { csvOf } from "./csv.ts";
import { exportedFields, type Plain, plainRows } from "./table.ts";

export interface ExportRequest extends Omit<ListOptions, "after" | "limit" | "count"> {
  readonly entity: string;
  readonly format: ExportFormat;
  /** A transaction that the caller holds open, for one snapshot and no limit on time. */
  readonly step?: Step;
}

const PAGE_SIZE = 2000;

/** How many characters of JSON are written in one stretch. */
const PIECE_LENGTH = 8192;

/** A worksheet's rows, less the header. */
const MAX_XLSX_ROWS = 1_048_575;

/** Runs each step as a read of its own, and yields to other requests between steps. */
function yieldingSteps({ database }: Engine): Step {
  return (work) => runInSlices(work, (request) => database.query(request));
}

/**
 * Streams what the list would give, page after page. It resolves once the first page has been read,
 * so that a refusal comes before any content.
 */
export async function exportList(
  engine: Engine,
  actor: Actor,
  request: ExportRequest,
): Promise<{ entity: Entity; content: Readable }> {
  const { format, step } = request;
  const unitOfWork = engine.unitOfWork(actor);
  const entity = requireReadableEntity(unitOfWork, request.entity);
  const list = wholeList(unitOfWork, entity, request);
  const read: Step = step ?? ((work) => readWithDeadline(engine.database, actor, () => work));
  if (format === "xlsx" && (await read(list.count())) > MAX_XLSX_ROWS)
    throw Problem.of("TOO_LARGE", (t) => t.importing.tooLongForXlsx(MAX_XLSX_ROWS));
  const first = await read(list.page(PAGE_SIZE, null));
  // Without a snapshot, keyset paging would miss or repeat a record whose sort value changes between two pages.
  const ids = first.next && !step && !list.hasFixedOrder ? await read(list.ids()) : null;

  async function* pages(): AsyncGenerator<readonly string[]> {
    if (ids) {
      for (let start = 0; start < ids.length; start += PAGE_SIZE)
        yield await read(list.withIds(ids.slice(start, start + PAGE_SIZE)));
      return;
    }
    for (
      let page: ListPage | null = first;
      page;
      page = page.next && (await read(list.page(PAGE_SIZE, page.next)))
    )
      yield page.items;
  }
  const records = givingWay(recordsInPieces(pages(), PIECE_LENGTH));
  const fields = exportedFields(unitOfWork.access, entity);
  async function* rows(): AsyncGenerator<Plain[][]> {
    const finder = new RecordFinder();
    const run = step ?? yieldingSteps(engine);
    for await (const page of records)
      yield await run(plainRows(engine.unitOfWork(actor), finder, fields, page));
  }
  if (format === "xlsx")
    return { entity, content: (await import("./xlsx.ts")).xlsxOf(engine.model, entity, fields, rows()) };
  const texts = format === "json" ? jsonOf(records) : csvOf(engine.model, fields, rows());
  return { entity, content: Readable.from(texts, { objectMode: false }) };
}

async function* jsonOf(pages: AsyncIterable<readonly string[]>): AsyncGenerator<string> {
  let before = "[\n";
  for await (const records of pages) {
    yield before + records.join(",\n");
    before = ",\n";
  }
  yield before === "[\n" ? "[]\n" : "\n]\n";
}
