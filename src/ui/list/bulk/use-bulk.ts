import { useQueries } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import type { EntityDescription } from "../../../common/protocol/app.ts";
import type { RecordData, SingleRecord } from "../../../common/protocol/records.ts";
import type { WriteHeaders } from "../../../common/protocol/routes/route.ts";
import { api, DATA, isRateLimit, refreshData } from "../../data/api.ts";
import { useApp } from "../../data/app.ts";
import { titleOf } from "../../values/title.ts";
import { useWrite } from "../../write/use-write.ts";
import { Unanswered, Writer } from "../../write/writer.ts";
import { type Outcome, runEach } from "./run-each.ts";

const SAMPLED = 8;

/**
 * A list's rows do not carry their actions, so this fetches the first few selected records, and one in each
 * state.
 */
export function useSamples(
  entity: EntityDescription,
  rows: readonly RecordData[],
): { samples: SingleRecord[]; pending: boolean } {
  const asked = rows.filter(
    (row, index) => index < SAMPLED || rows.find(({ state }) => state === row.state) === row,
  );
  const results = useQueries({
    queries: asked.map(({ id, version }) => ({
      queryKey: [DATA, "sample", entity.name, id, version],
      queryFn: () => api.get(entity.name, id, { view: true }),
      staleTime: "static" as const,
      gcTime: 0,
    })),
  });
  return {
    samples: results.flatMap(({ data }) => data ?? []),
    pending: results.some(({ isPending }) => isPending),
  };
}

export type Send = (row: RecordData, headers: WriteHeaders) => Promise<unknown>;

export interface Run {
  readonly phase: "ready" | "running" | "over";
  /** By id. A record that was not tried has none. */
  readonly outcomes: ReadonlyMap<string, Outcome>;
  /** Writes one record, ahead of the others. */
  writeOne(send: Send, row: RecordData): Promise<unknown>;
  start(send: Send, known?: ReadonlyMap<string, Outcome>): void;
  /** Tries those again that got no answer, or met the rate limit. Null if there are none. */
  readonly retry: (() => void) | null;
  stop(): void;
}

export function useRun(entity: EntityDescription, rows: readonly RecordData[]): Run {
  const app = useApp();
  const [phase, setPhase] = useState<Run["phase"]>("ready");
  const [outcomes, setOutcomes] = useState<Run["outcomes"]>(new Map());
  const [writers] = useState(() => new Map<string, Writer<RecordData, unknown>>());
  const [answers] = useState(() => new Map<string, boolean>());
  const control = useRef<AbortController>(null);
  // Stops the run on unmount, since its results could not be shown.
  useEffect(() => () => control.current?.abort(), []);

  function writeOne(send: Send, row: RecordData): Promise<unknown> {
    const writer = writers.get(row.id) ?? new Writer();
    writers.set(row.id, writer);
    return writer.write(
      { send, version: ({ version }) => version, several: { title: titleOf(app, entity, row), answers } },
      row,
    );
  }

  const run = useWrite({
    // Each record has a key of its own.
    keyless: true,
    async send({ send, known }: { send: Send; known: Run["outcomes"] }) {
      control.current = new AbortController();
      setOutcomes(known);
      setPhase("running");
      await runEach(
        rows.filter(({ id }) => !known.has(id)),
        (row) => writeOne(send, row),
        ({ id }, outcome) => setOutcomes((now) => new Map(now).set(id, outcome)),
        control.current.signal,
      );
      setPhase("over");
      void refreshData();
    },
  });

  const { request } = run;
  const isOpen = (error: unknown): boolean => error instanceof Unanswered || isRateLimit(error);
  const answered = new Map([...outcomes].filter(([, outcome]) => !isOpen(outcome?.error)));
  return {
    phase,
    outcomes,
    writeOne,
    start: (send, known = new Map()) => run.start({ send, known }),
    retry: request && answered.size < outcomes.size ? () => run.start({ ...request, known: answered }) : null,
    stop: () => control.current?.abort(),
  };
}
