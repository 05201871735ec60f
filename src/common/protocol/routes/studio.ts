import {
  type DocumentPreview,
  type DocumentRequest,
  type SpecVersion,
  STUDIO_PATH,
  type StarterRequest,
  type Why,
  type WhyRequest,
} from "../studio.ts";
import { json, RAW, type RouteTable } from "./route.ts";

const API = `${STUDIO_PATH}/api` as const;

/** The studio has a server of its own, which its request guard protects. These are no part of an app's API. */
export const STUDIO_ROUTES = {
  events: { method: "GET", path: `${API}/events`, access: "secret", reply: RAW, noHead: true },
  saveFile: {
    method: "PUT",
    path: `${API}/file`,
    access: "secret",
    body: json<SpecVersion>(),
    reply: json<Pick<SpecVersion, "version">>(),
  },
  starter: {
    method: "POST",
    path: `${API}/starter`,
    access: "secret",
    body: json<StarterRequest>(),
    reply: json<Pick<SpecVersion, "text">>(),
  },
  why: { method: "POST", path: `${API}/why`, access: "secret", body: json<WhyRequest>(), reply: json<Why>() },
  document: {
    method: "POST",
    path: `${API}/document`,
    access: "secret",
    body: json<DocumentRequest>(),
    reply: json<DocumentPreview>(),
  },
  resetData: { method: "POST", path: `${API}/reset`, access: "secret" },
} as const satisfies RouteTable;
