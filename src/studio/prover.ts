import type { ProofState } from "../protocol/studio.ts";
import { Examiner } from "../verify/report/examiner.ts";

/** The solver takes a core for seconds, so it waits for a pause in the typing. */
const PAUSE_MS = 800;

/** Decides the promises of the latest version, and gives up on any earlier one. */
export class Prover {
  readonly #onResult: (proofs: ProofState) => void;
  #examiner: Examiner | null = null;
  #timer: NodeJS.Timeout | undefined;

  constructor(onResult: (proofs: ProofState) => void) {
    this.#onResult = onResult;
  }

  prove(source: string, version: string): void {
    void this.stop();
    const examiner = new Examiner(source, Date.now);
    this.#examiner = examiner;
    this.#timer = setTimeout(async () => {
      const result = await examiner.report().then(
        ({ promises, findings }) => ({ promises, findings, failure: null }),
        (error: Error) => ({ promises: [], findings: [], failure: error.message }),
      );
      if (!examiner.closed) this.#onResult({ version, ...result });
    }, PAUSE_MS);
  }

  async stop(): Promise<void> {
    clearTimeout(this.#timer);
    await this.#examiner?.close();
  }
}
