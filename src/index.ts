// Whatever this file exports must keep working for ever.
export type { App, AppOptions, ListenOptions, NewUser, RunContext, RunFunction } from "./library/api.ts";
export { createApp } from "./library/create-app.ts";
export { SpecificationError } from "./library/specification-error.ts";
export type { Json } from "./protocol/json.ts";
export type { Diagnostic } from "./spec/diagnostics.ts";
