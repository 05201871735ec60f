import type { Routes } from "../../../common/protocol/routes/index.ts";
import type { RouteDocs } from "../route-docs.ts";
import { ACCOUNT_DOCS } from "./accounts.ts";
import { APP_DOCS } from "./app.ts";
import { COLLABORATION_DOCS } from "./collaboration.ts";
import { DELETED_DOCS } from "./deleted.ts";
import { LINK_DOCS } from "./links.ts";
import { OPERATION_DOCS } from "./operations.ts";
import { RECORD_DOCS } from "./records.ts";
import { SECURITY_DOCS } from "./security.ts";
import { TRANSFER_DOCS } from "./transfer.ts";

/** Each is a tag of the document and a section of the reference page. An entity's own operations go under its label. */
export const SECTIONS = [
  { title: "Files", docs: RECORD_DOCS },
  { title: "Deleting and erasing", docs: DELETED_DOCS },
  { title: "Import", docs: TRANSFER_DOCS },
  { title: "Collaboration", docs: COLLABORATION_DOCS },
  { title: "Private links and feeds", docs: LINK_DOCS },
  { title: "Signing in", docs: ACCOUNT_DOCS },
  { title: "Account security", docs: SECURITY_DOCS },
  { title: "Operations", docs: OPERATION_DOCS },
  { title: "The app", docs: APP_DOCS },
] as const;

type Intersection<Sections> = Sections extends readonly [{ readonly docs: infer Docs }, ...infer Rest]
  ? Docs & Intersection<Rest>
  : unknown;

/** Does not compile while a part of the route table has no section. */
export const ROUTE_DOCS: RouteDocs<Routes> = Object.assign(
  {},
  ...SECTIONS.map(({ docs }) => docs),
) as Intersection<typeof SECTIONS>;
