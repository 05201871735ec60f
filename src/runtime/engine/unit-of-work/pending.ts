import type { Work } from "../../storage/database.ts";

/** Thrown by a rule that needs the database, or must give way. `resolve` does the work, and starts the rule again. */
export class Pending {
  readonly work: Work<unknown>;
  /** Whether the work hands a rule to the database, and does not just load a record. */
  readonly isQuery: boolean;

  constructor(work: Work<unknown>, isQuery = false) {
    this.work = work;
    this.isQuery = isQuery;
  }
}
