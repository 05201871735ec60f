import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import type { Prose, ProseNode } from "../../common/protocol/prose.ts";

/** The parser's time grows faster than its input, so it gets no more than this at once. */
const MAX_CHUNK = 8000;
const MAX_MARKS = 400;
/** The parser is slow even so. Past this many characters of one text, the rest is left plain. */
const MAX_FORMATTED = 100_000;
const MAX_DEPTH = 16;
const DEEP_NESTING = /^(?: *(?:>|[-*+] |\d+[.)] )){16}/m;

const TAGS = {
  paragraph: "p",
  heading: "h3",
  listItem: "li",
  blockquote: "blockquote",
  emphasis: "em",
  strong: "strong",
} as const;

export function proseOf(markdown: string): Prose {
  let length = 0;
  return chunksOf(markdown).flatMap((chunk): Prose => {
    if (chunk.trim() === "") return [];
    length += chunk.length;
    if (length > MAX_FORMATTED || !isQuickToParse(chunk)) return [{ tag: "p", children: [chunk.trim()] }];
    const root = fromMarkdown(chunk);
    const targets = new Map<string, string>();
    for (const node of root.children) if (node.type === "definition") targets.set(node.identifier, node.url);
    return convert(root, targets, 0);
  });
}

export function isQuickToParse(markdown: string): boolean {
  return fits(markdown.length, marksIn(markdown)) && !DEEP_NESTING.test(markdown);
}

function marksIn(markdown: string): number {
  return markdown.match(/\*+|_+|`+|[[<]/g)?.length ?? 0;
}

function fits(length: number, marks: number): boolean {
  return length <= MAX_CHUNK && marks <= MAX_MARKS;
}

function chunksOf(markdown: string): string[] {
  const chunks: string[] = [];
  let chunk = "";
  let marks = 0;
  for (const paragraph of markdown.split(/(?<=\n\n)/)) {
    const added = marksIn(paragraph);
    if (!fits(chunk.length + paragraph.length, marks + added)) {
      chunks.push(chunk);
      chunk = "";
      marks = 0;
    }
    marks += added;
    chunk += paragraph;
  }
  return [...chunks, chunk];
}

function convert(node: Nodes, targets: ReadonlyMap<string, string>, depth: number): ProseNode[] {
  if (depth > MAX_DEPTH) return [];
  const children =
    "children" in node ? node.children.flatMap((child) => convert(child, targets, depth + 1)) : [];
  switch (node.type) {
    case "text":
      return [node.value.replaceAll("\n", " ")];
    case "break":
      return [" "];
    case "inlineCode":
      return [{ tag: "code", children: [node.value] }];
    case "code":
      return [{ tag: "pre", children: [node.value] }];
    case "image":
    case "imageReference":
      return node.alt ? [node.alt] : [];
    case "list":
      return [{ tag: node.ordered ? "ol" : "ul", children }];
    case "link":
      return linked(node.url, children);
    case "linkReference":
      return linked(targets.get(node.identifier) ?? "", children);
    case "paragraph":
    case "heading":
    case "listItem":
    case "blockquote":
    case "emphasis":
    case "strong":
      return children.length > 0 ? [{ tag: TAGS[node.type], children }] : [];
    default:
      return children;
  }
}

/** Browsers read `//host` and `/\host` as another site, and skip tabs and line ends in an address. */
function linked(href: string, children: ProseNode[]): ProseNode[] {
  const safe = /^(?:https?:\/\/|mailto:|\/(?!\/))[^\s\\\p{Cc}]*$/iu.test(href);
  return safe ? [{ tag: "a", href, children }] : children;
}
