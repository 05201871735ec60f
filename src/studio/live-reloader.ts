import { unwatchFile, watchFile } from "node:fs";
import { basename } from "node:path";
import type { StudioState } from "../common/protocol/studio.ts";
import { withImages } from "../embed/images.ts";
import { compileSpec } from "../language/compiler/compile.ts";
import type { Model } from "../language/model/model.ts";
import { openDirectory } from "../services/accounts/directory.ts";
import { type DemoScript, discard, nextRun, type Run, startRun } from "./live-app.ts";
import { fileStateOf, outlineOf } from "./outline.ts";
import { Prover } from "./prover.ts";
import { readSpecFile, replaceSpecFile, type SpecFile } from "./spec-file.ts";

export interface LiveReloaderOptions {
  readonly path: string;
  readonly demo: DemoScript | null;
  /** What to tell the author of an error; null for a bug. */
  readonly explain: (error: unknown) => string | null;
}

/** Watching by name survives an editor that saves by replacing the file. */
const WATCH_EVERY_MS = 100;

/** Follows the file on disk, and keeps the last version of it that works running. */
export class LiveReloader {
  readonly listeners: Set<(state: StudioState) => void> = new Set();
  state: StudioState;
  run: Run | null = null;

  readonly #options: LiveReloaderOptions;
  readonly #prover = new Prover((proofs) => this.#publish({ proofs }));
  /** The latest version that compiles. */
  #wanted: { readonly model: Model; readonly version: string } | null = null;
  #reloads: Promise<void> = Promise.resolve();

  constructor(options: LiveReloaderOptions) {
    this.#options = options;
    const file = readSpecFile(options.path);
    this.state = { name: basename(options.path), file: this.#compile(file), running: null, proofs: null };
    watchFile(options.path, { interval: WATCH_EVERY_MS }, this.#reread);
  }

  /** Resolves once the app has caught up with the file. */
  settled(): Promise<void> {
    return this.#reloads;
  }

  /** Gives the new version; null, with nothing written, if the file no longer has the one given. */
  save(version: string, text: string): string | null {
    const file = replaceSpecFile(this.#options.path, version, text);
    if (file) this.#publish({ file: this.#compile(file) });
    else this.#reread();
    return file?.version ?? null;
  }

  resetData(): Promise<void> {
    return this.#queueReload(true);
  }

  async close(): Promise<void> {
    unwatchFile(this.#options.path, this.#reread);
    this.#wanted = null;
    await Promise.all([this.#prover.stop(), this.#reloads]);
    await this.run?.stop();
    if (this.run) await discard(this.run.data);
  }

  readonly #reread = (): void => {
    try {
      const file = readSpecFile(this.#options.path);
      if (file.version !== this.state.file.version || this.state.file.trouble)
        this.#publish({ file: this.#compile(file) });
    } catch (error) {
      this.#publish({ file: { ...this.state.file, trouble: this.#messageOf(error) } });
    }
  };

  #compile(file: SpecFile): StudioState["file"] {
    const compiled = withImages(compileSpec(file.text), this.#options.path);
    if (compiled.model) {
      this.#wanted = { model: compiled.model, version: file.version };
      this.#prover.prove(compiled.model, file.version);
      void this.#queueReload(false);
    }
    return fileStateOf(file, compiled);
  }

  #queueReload(withNewData: boolean): Promise<void> {
    this.#reloads = this.#reloads.then(async () => {
      const wanted = this.#wanted;
      if (!wanted || (!withNewData && wanted.version === this.state.running?.version)) return;
      try {
        await this.#switchTo(await this.#start(wanted.model, withNewData), wanted.version);
      } catch (error) {
        if (wanted.version === this.state.file.version)
          this.#publish({ file: { ...this.state.file, trouble: this.#messageOf(error) } });
      }
    });
    return this.#reloads;
  }

  async #start(model: Model, withNewData: boolean): Promise<Run> {
    const { demo } = this.#options;
    if (this.run && !withNewData) return nextRun(this.run, model);
    return startRun(model, demo).catch(async (error: unknown) => {
      if (!demo) throw error;
      const run = await startRun(model, null);
      return {
        ...run,
        notes: [`The demo data does not fit, so these are samples. ${this.#messageOf(error)}`, ...run.notes],
      };
    });
  }

  async #switchTo(run: Run, version: string): Promise<void> {
    const [former, { running }] = [this.run, this.state];
    const directory = openDirectory(run.engine);
    const users = (await Promise.all(run.userIds.map((id) => directory.byId(id)))).flatMap(
      (each) => each?.user ?? [],
    );
    this.run = run;
    this.#publish({
      running: {
        version,
        run: (running?.run ?? 0) + 1,
        data: (running?.data ?? 0) + Number(run.data !== former?.data),
        accounts: users.map(({ name, email, roles }) => ({ name, email, roles })),
        notes: run.notes,
        ...outlineOf(run.engine.model),
      },
    });
    await former?.stop();
    if (former && former.data !== run.data) await discard(former.data);
  }

  #messageOf(error: unknown): string {
    const explanation = this.#options.explain(error);
    if (explanation === null) console.error(error);
    return explanation ?? `Ninefold failed: ${String(error)}`;
  }

  #publish(changes: Partial<StudioState>): void {
    this.state = { ...this.state, ...changes };
    for (const listener of this.listeners) listener(this.state);
  }
}
