import { randomUUID } from "node:crypto";
import type { Json } from "../../../common/protocol/json.ts";
import { memoized } from "../../../common/values/cache.ts";
import { withAddress } from "../../../language/rules/page-links.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { placeholderText } from "./placeholders.ts";

// A Body may be worked out by the database, which takes no NUL. So while it is, the app's address in each link is a
// random mark that no user's text can hold, and the placeholder takes its place afterwards.

const MARK = randomUUID();

export const withMarkedLinks: (body: Rule) => Rule = memoized((body: Rule) => withAddress(body, MARK));

export function withLinkPlaceholders(body: Json): Json {
  const placeholder = JSON.stringify(placeholderText({ path: "" })).slice(1, -1);
  return JSON.parse(JSON.stringify(body).replaceAll(MARK, placeholder)) as Json;
}
