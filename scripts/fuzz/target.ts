import type fc from "fast-check";

export interface Target<Input> {
  /** Each must survive JSON, which is how a finding is saved. */
  readonly inputs: fc.Arbitrary<Input>;
  /** Throws at a fault. Otherwise names the outcome, so that a run shows how deep its inputs got. */
  attempt(input: Input): string | Promise<string>;
  close?(): Promise<void>;
}

export interface Settings {
  readonly name: string;
  readonly seed: number;
  readonly seconds: number;
  /** Holds the input that is being tried, which is all that a hang or a crash leaves behind. */
  readonly currentFile: string;
  /** An empty database, for a target that needs one. */
  readonly database: string;
}

export type Report =
  | { readonly input: unknown; readonly fault: string }
  | { readonly outcomes: Record<string, number>; readonly cpuSeconds: number; readonly slowestMs: number };
