import type { Model } from "../../language/model/model.ts";
import { isId } from "../../runtime/engine/index.ts";

/**
 * The page on which a mailed link ends: a screen, or an entity's list, form or record. Any other path gives null, and a
 * query is dropped, since a stranger could use either to have a text of their own mailed.
 */
export function nextPage(model: Model, asked: string | null | undefined): string | null {
  const [path = ""] = (asked ?? "").split(/[?#]/);
  if (model.screens.some(({ route }) => route === path || encodeURI(route) === path)) return path;
  const [, entity, rest] = /^\/records\/([^/]+)(?:\/([^/]+)(?:\/edit)?)?$/.exec(path) ?? [];
  const isKnown = [...model.entities.keys()].some((name) => encodeURIComponent(name) === entity);
  return isKnown && (rest === undefined || rest === "new" || isId(rest)) ? path : null;
}

/** `link` ends in a fragment, which holds its secret. */
export function leadingTo(next: unknown, link: string): string {
  return typeof next === "string" ? link.replace("#", `?next=${encodeURIComponent(next)}#`) : link;
}
