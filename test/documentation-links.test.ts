import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, test } from "vitest";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const read = (path: string) => readFileSync(join(ROOT, path), "utf8");

/** npm adds the last three to whatever `files` lists. */
const PACKED = [...JSON.parse(read("package.json")).files, "README.md", "LICENSE", "package.json"];

const nodesOf = (node) => [node, ...(node.children ?? []).flatMap(nodesOf)];

/** As GitHub makes them. */
function anchorsOf(path: string) {
  const headings = nodesOf(fromMarkdown(read(path))).filter(({ type }) => type === "heading");
  const titles = headings.map((heading) =>
    nodesOf(heading)
      .map(({ value }) => value ?? "")
      .join(""),
  );
  return titles.map((title) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

function faultOf(page: string, link: string) {
  if (/^[a-z]+:/.test(link)) return null;
  const [path, anchor] = link.split("#");
  const target = path ? relative(ROOT, join(ROOT, dirname(page), decodeURI(path))) : page;
  if (!PACKED.includes(target.split(sep)[0])) return "is outside the package";
  if (!existsSync(join(ROOT, target))) return "does not exist";
  return anchor && !anchorsOf(target).includes(anchor) ? "names no heading" : null;
}

test("every link in the package's pages leads to a file and a heading in the package", () => {
  const pages = PACKED.filter((entry) => entry !== "dist")
    .flatMap((entry) =>
      statSync(join(ROOT, entry)).isDirectory()
        ? readdirSync(join(ROOT, entry), { recursive: true }).map((name) => join(entry, name))
        : entry,
    )
    .filter((path) => path.endsWith(".md"));
  expect(pages).toEqual(expect.arrayContaining(["README.md", "CHANGELOG.md", join("docs", "cli.md")]));
  const links = pages.flatMap((page) =>
    nodesOf(fromMarkdown(read(page))).flatMap(({ url }) => (url ? [[page, url, faultOf(page, url)]] : [])),
  );
  expect(links.length).toBeGreaterThan(pages.length);
  expect(links.filter(([, , fault]) => fault).map((words) => words.join(" "))).toEqual([]);
});

test.for([
  ["../src/index.ts", "is outside the package"],
  ["nowhere.md", "does not exist"],
  ["../README.md#nowhere", "names no heading"],
])("a link to %s %s", ([link, fault]) => {
  expect(faultOf("docs/cli.md", link)).toBe(fault);
});
