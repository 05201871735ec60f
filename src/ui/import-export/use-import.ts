import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import type {
  ImportProgress,
  ImportReport,
  ImportSettings,
  ImportSurvey,
} from "../../common/protocol/transfer.ts";
import { api, DATA, queryClient } from "../data/api.ts";
import { t } from "../i18n/index.ts";
import { useWrite } from "../write/use-write.ts";

export interface Source {
  readonly entity: string;
  readonly file: File;
  readonly sheet: string;
  /** Empty for UTF-8. */
  readonly encoding: string;
}

/** For each column: a field's name, null to leave the column out, or undefined if that is not decided yet. */
export type Matches = readonly (string | null | undefined)[];

export interface Choices {
  readonly matches: Matches;
  readonly match: string;
  readonly locale: string;
  readonly nulls: string;
}

export interface Import {
  readonly source: Source | undefined;
  readonly survey: ImportSurvey | undefined;
  readonly choices: Choices;
  /** The report for the current file and settings. */
  readonly report: ImportReport | undefined;
  readonly error: Error | null;
  readonly busy: boolean;
  /** While rows are being checked or stored. */
  readonly running: { readonly progress: ImportProgress | null; stop(): void } | null;
  open(source: Source): void;
  choose(changes: Partial<Choices>): void;
  run(dryRun: boolean): void;
}

const NO_CHOICES: Choices = { matches: [], match: "", locale: "", nulls: "" };

function settingsOf(
  source: Source,
  survey: ImportSurvey,
  { matches, match, locale, nulls }: Choices,
): ImportSettings {
  const columns = survey.columns.flatMap(({ header }, index) =>
    matches[index] === undefined ? [] : [[header, matches[index]]],
  );
  return {
    columns: Object.fromEntries(columns),
    match: matches.includes(match) ? match : undefined,
    locale: locale || undefined,
    nulls: nulls.trim() ? [nulls.trim()] : [],
    sheet: source.sheet || undefined,
    encoding: source.encoding || undefined,
  };
}

/** A browser cannot read a file that has been saved since it was chosen, and `fetch` would blame the network. */
async function unchanged(file: File): Promise<File> {
  try {
    await file.slice(0, 1).arrayBuffer();
    return file;
  } catch (cause) {
    throw new Error(t.transfer.fileChanged(file.name), { cause });
  }
}

export function useImport(): Import {
  const [choices, setChoices] = useState(NO_CHOICES);
  const [progress, setProgress] = useState<ImportProgress | null>(null);
  const matchedLayout = useRef("");
  const stopper = useRef<AbortController>(null);
  useEffect(() => () => stopper.current?.abort(), []);

  const surveying = useMutation({
    mutationFn: async ({ entity, file, sheet, encoding }: Source) =>
      api.transfer.survey(entity, await unchanged(file), {
        sheet: sheet || undefined,
        encoding: encoding || undefined,
      }),
    onSuccess({ columns }, { entity }) {
      // A file that was mended and chosen again keeps its matches.
      const layout = JSON.stringify([entity, columns.map(({ header }) => header)]);
      if (layout !== matchedLayout.current)
        setChoices((earlier) => ({ ...earlier, matches: columns.map(({ field }) => field ?? undefined) }));
      matchedLayout.current = layout;
    },
  });
  const { variables: source, data: survey } = surveying;
  const importing = useWrite({
    send: async ({ entity, file, settings }: Source & { settings: ImportSettings }, { idempotencyKey }) => {
      stopper.current = new AbortController();
      setProgress(null);
      return api.transfer.import(entity, await unchanged(file), settings, {
        idempotencyKey,
        onProgress: setProgress,
        signal: stopper.current.signal,
      });
    },
    stored: ({ stored }) => stored,
    onSuccess: ({ stored }) => void (stored && queryClient.invalidateQueries({ queryKey: [DATA] })),
  });
  const stopped = importing.error?.name === "AbortError";

  return {
    source,
    survey,
    choices,
    report: importing.reply,
    error: surveying.error ?? (stopped ? null : importing.error),
    busy: surveying.isPending || importing.pending,
    running: importing.pending ? { progress, stop: () => stopper.current?.abort() } : null,
    open(next) {
      importing.reset();
      surveying.mutate(next);
    },
    choose(changes) {
      importing.reset();
      setChoices({ ...choices, ...changes });
    },
    run(dryRun) {
      // The button that stores the rows says that it goes past the warnings which are on the page.
      const confirm = importing.reply?.warnings.length
        ? [...(importing.request?.settings.confirm ?? []), ...importing.reply.unconfirmed]
        : [];
      if (source && survey)
        importing.start({
          ...source,
          settings: { ...settingsOf(source, survey, choices), dryRun, confirm: dryRun ? [] : confirm },
        });
    },
  };
}
