import { type ComponentType, type ReactNode, useSyncExternalStore } from "react";
import { ApiError } from "../../client/api-error.ts";
import { type FieldFailure, UNCONFIRMED } from "../../common/protocol/problems.ts";

/** A write among several, such as one record of a bulk action. */
export interface OneOfSeveral {
  /** What the user knows this one by. */
  readonly title: string;
  /** The answers that were given for all of them, by the warnings' codes. */
  readonly answers: Map<string, boolean>;
}

export interface Question {
  readonly warnings: readonly FieldFailure[];
  /** Only for one of several writes. */
  readonly title: string | undefined;
  answer(goesOn: boolean, forAll: boolean): void;
}

let shown: {
  readonly Dialog: ComponentType<Question>;
  readonly question: Question;
  readonly key: number;
} | null = null;
let asked = 0;
let onChange: (() => void) | null = null;
/** Writes that run side by side ask one after another. */
let turn: Promise<unknown> = Promise.resolve();

/** None for any other refusal, such as an error of the specification's own that has the same code. */
export function warningsIn(error: unknown): readonly FieldFailure[] {
  const isUnconfirmed = error instanceof ApiError && error.code === UNCONFIRMED;
  return isUnconfirmed && error.errors.every(({ code }) => code !== UNCONFIRMED) ? error.errors : [];
}

/** Whether the user wants the write in spite of the warnings. */
export function askToConfirm(warnings: readonly FieldFailure[], several?: OneOfSeveral): Promise<boolean> {
  const codes = [...new Set(warnings.map(({ code }) => code))].join();
  async function ask(): Promise<boolean> {
    const { WarningDialog } = await import("./warning-dialog.tsx");
    return (
      several?.answers.get(codes) ??
      new Promise((resolve) => {
        function answer(goesOn: boolean, forAll: boolean): void {
          if (forAll) several?.answers.set(codes, goesOn);
          shown = null;
          onChange?.();
          resolve(goesOn);
        }
        shown = {
          Dialog: WarningDialog,
          question: { warnings, title: several?.title, answer },
          key: ++asked,
        };
        onChange?.();
      })
    );
  }
  // If the dialog cannot be loaded, the warnings are shown as any refusal is.
  const answered = turn.then(ask).catch(() => false);
  turn = answered;
  return answered;
}

function subscribe(listener: () => void): () => void {
  onChange = listener;
  return () => {
    onChange = null;
  };
}

/** Mounted once, above all pages. */
export function WarningQuestions(): ReactNode {
  const current = useSyncExternalStore(subscribe, () => shown);
  return current && <current.Dialog key={current.key} {...current.question} />;
}
