import { type Database, TooComplex, TooSlow, type Work } from "../../storage/database.ts";
import { Problem } from "../problem.ts";

const QUERY_SECONDS = 5;

/** For a read that the caller has shaped, which no index need serve. */
export async function readInTime<Result>(database: Database, work: () => Work<Result>): Promise<Result> {
  try {
    return await database.readWithin(QUERY_SECONDS * 1000, work);
  } catch (error) {
    if (error instanceof TooSlow) {
      throw Problem.of(
        "BAD_REQUEST",
        `The query was stopped at the limit of ${QUERY_SECONDS} s of database time. Narrow it.`,
      );
    }
    if (error instanceof TooComplex) {
      throw Problem.of(
        "BAD_REQUEST",
        `The query is too complex for the database (${error.message}). Simplify it.`,
      );
    }
    throw error;
  }
}
