import { type ChildProcess, fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { JobText, TaskReply, TaskRequest } from "./messages.ts";

/**
 * Most of Z3's 35 MB of code is never called, and need not be validated at each start. V8 would also optimise much of
 * the rest on cores that other solvers need, so only what runs a hundred times longer than usual is optimised. For the same reason
 * JavaScript is optimised without inlining, and garbage is collected on one thread.
 */
const NODE_FLAGS = [
  "--wasm-lazy-validation",
  "--wasm-tiering-budget=200000000",
  "--no-turbo-inlining",
  "--single-threaded-gc",
];

/** One process, which does one task at a time. However either it or this process ends, nothing is left behind. */
export class SolverProcess {
  readonly #job: JobText;
  readonly #child: ChildProcess;
  readonly #gone: Promise<void>;
  #hasJob = false;
  #ending: TaskReply | null = null;
  #settle: (reply: TaskReply) => void = () => undefined;

  constructor(job: JobText) {
    this.#job = job;
    // The child makes the folder, and whichever of the two outlives the other removes it.
    const scratch = join(tmpdir(), `ninefold-solver-${randomUUID()}`);
    // The process runs built JavaScript, even when this module is run from its source.
    const child = fork(createRequire(import.meta.url).resolve("#verifier-process"), [scratch], {
      execArgv: NODE_FLAGS,
      env: { ...process.env, TMPDIR: scratch, TEMP: scratch },
      stdio: ["ignore", "ignore", "pipe", "ipc"],
      serialization: "advanced",
      // Outside the parent's process group, no signal ends both at once. On Windows this would open a console.
      detached: process.platform !== "win32",
    });
    this.#child = child;
    let ranOut = false;
    // When V8 cannot even report a full heap as an error, this is its only trace.
    child.stderr?.on("data", (chunk: Buffer) => {
      ranOut ||= chunk.includes("out of memory");
    });
    child.on("message", (reply: TaskReply) => {
      // Its thread may fail between two tasks, and would then never answer the second.
      if (reply.kind === "failed") this.#ending = reply;
      this.#settle(reply);
    });
    this.#gone = new Promise<string>((resolve) => {
      child.on("error", ({ message }) => {
        if (child.pid === undefined) resolve(`its process could not start: ${message}`);
      });
      child.once("close", (code, signal) =>
        resolve(ranOut ? "out of memory" : `its process ended with ${signal ?? `code ${code}`}`),
      );
    }).then(async (cause) => {
      this.#ending = { kind: "failed", cause };
      this.#settle(this.#ending);
      // A folder that cannot be removed must not cost the results.
      await rm(scratch, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
    });
  }

  /** Never rejects: the end of the process is a reply too. */
  ask(request: TaskRequest): Promise<TaskReply> {
    const message = this.#hasJob ? request : { ...request, job: this.#job };
    this.#hasJob = true;
    return new Promise((resolve) => {
      this.#settle = resolve;
      if (this.#ending) resolve(this.#ending);
      else if (this.#child.connected) this.#child.send(message, () => undefined);
    });
  }

  /** Resolves once the process and its folder have gone. */
  end(): Promise<void> {
    this.#child.kill("SIGKILL");
    return this.#gone;
  }
}
