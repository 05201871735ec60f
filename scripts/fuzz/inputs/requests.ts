import fc from "fast-check";

export type Route = [
  method: string,
  pattern: string,
  query: fc.Arbitrary<string>,
  body: fc.Arbitrary<unknown>,
];

export const words = (list: string): fc.Arbitrary<string> => fc.constantFrom(...list.split(" "));
export const mostly = <T>(usual: fc.Arbitrary<T>, rare: fc.Arbitrary<T>): fc.Arbitrary<T> =>
  fc.oneof({ arbitrary: usual, weight: 6 }, rare);

export const odd = fc.oneof(
  words(
    "constructor toString __proto__ \0 ' \" % * \\ - 9999-99-99 0000-01-01 2026-02-28T10:00:00Z 1e400 NaN",
  ),
  fc.string({ unit: "binary", maxLength: 8 }),
);
const field = mostly(
  words(
    "title amount copies due seen folder scan items reason state id version created_by folder.name items.label",
  ),
  odd,
);
const rule = fc
  .array(
    fc.oneof(field, words('= != > + * / and or in not( sum( count( ( ) [ ] 1 0.5 "a" null me today()')),
    {
      maxLength: 5,
    },
  )
  .map((tokens) => tokens.join(" "));
const prefixed = (prefixes: string): fc.Arbitrary<string> =>
  fc.tuple(words(prefixes), field).map((pair) => pair.join(""));
const parameters = {
  list: {
    where: rule,
    sort: prefixed(" - title,"),
    search: odd,
    screen: mostly(words("open"), odd),
    after: fc.oneof(
      odd,
      fc.json().map((text) => Buffer.from(text).toString("base64url")),
    ),
    limit: words("0 1 2 500 501 999999999999999"),
    count: words("true false"),
  },
  totals: {
    measure: prefixed("sum: mean: min: max: count"),
    by: prefixed(" month: week:"),
    where: rule,
    tile: odd,
  },
};
export const query = (shape: Record<string, fc.Arbitrary<string>>): fc.Arbitrary<string> =>
  fc
    .array(fc.oneof(...Object.entries(shape).map(([name, value]) => fc.tuple(fc.constant(name), value))), {
      maxLength: 2,
    })
    .map((pairs) => `?${new URLSearchParams(pairs)}`);

export const value = fc.oneof(
  odd,
  fc.jsonValue({ maxDepth: 2 }),
  fc.array(fc.dictionary(words("id label note"), odd)),
);
const input = fc.dictionary(field, value, { maxKeys: 2 }).map((fields) => ({ title: "A", ...fields }));
export const bodyOf = (keys: string): fc.Arbitrary<unknown> =>
  fc.dictionary(words(keys), fc.oneof(field, value), { minKeys: 1 });
const picker = fc
  .dictionary(words("field search id action input"), fc.oneof(field, value, input), { maxKeys: 2 })
  .map((keys) => ({ field: "folder", ...keys }));
export const none = fc.constant("");
export const absent = fc.constant(undefined);

export const ROUTES: Route[] = [
  ["GET", "/records/:entity", query(parameters.list), absent],
  ["GET", "/totals/:entity", query(parameters.totals), absent],
  ["GET", "/records/:entity/:id", query({ view: words("true no") }), absent],
  [
    "GET",
    "/records/:entity/:id/history",
    query({ after: parameters.list.after, limit: parameters.list.limit }),
    absent,
  ],
  ["GET", "/records/:entity/:id/files/:id", none, absent],
  ["POST", "/records/:entity", none, input],
  ["POST", "/records/:entity/preview", none, input],
  ["POST", "/records/:entity/choices", none, picker],
  ["PATCH", "/records/:entity/:id", none, input],
  ["POST", "/records/:entity/:id/actions/:action", none, fc.oneof(absent, bodyOf("reason title"))],
  ["DELETE", "/records/:entity/:id", none, absent],
  ["POST", "/records/user", none, bodyOf("name email roles active")],
  ["POST", "/session", none, bodyOf("email password")],
  ["POST", "/setup", none, bodyOf("token name email password")],
  ["POST", "/password", none, bodyOf("token password")],
  ["PUT", "/account/password", none, bodyOf("current password")],
  ["POST", "/account/tokens", none, bodyOf("name")],
  ["DELETE", "/account/tokens/:id", none, absent],
  ["POST", "/users/:id/password-link", none, absent],
];
