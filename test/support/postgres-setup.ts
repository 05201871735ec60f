import type { TestProject } from "vitest/node";
import { startPostgres } from "./postgres-server.ts";

/** One server for the whole run, unless NINEFOLD_TEST_POSTGRES names one in which tests may make databases. */
export default async function setup(project: TestProject) {
  const given = process.env.NINEFOLD_TEST_POSTGRES;
  const server = given ? { url: given, close() {} } : await startPostgres();
  project.provide("postgresUrl", server.url);
  return () => server.close();
}
