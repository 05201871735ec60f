import { ApiError, UNREACHABLE } from "../../client/api-error.ts";
import type { Attempt } from "../../client/transport.ts";
import { IDEMPOTENCY_KEY } from "../../common/protocol/problems.ts";
import { isUnreachable, statusOf } from "../data/api.ts";
import { t } from "../i18n/index.ts";
import { askToConfirm, type OneOfSeveral, warningsIn } from "./warnings.tsx";

/** A write that may or may not have been stored. */
export class Unanswered extends ApiError {
  constructor(cause: unknown) {
    super({ status: 0, code: UNREACHABLE, detail: t.failure.unanswered, errors: [] }, { cause });
  }
}

/** An unanswered try was stored, and the present one, which differs from it, was not. */
export class ArrivedEarlier extends Error {
  override readonly message: string = t.failure.arrivedEarlier;
}

export interface WriteDefinition<Request, Reply> {
  /** It must pass the whole of `attempt` on to the client, which also holds the confirmed warnings. */
  send(request: Request, attempt: Attempt): Promise<Reply>;
  /** For a write among several, whose warnings can be answered for all at once. */
  readonly several?: OneOfSeveral;
  /** The version of the record that the user saw. */
  version?(request: Request): number | undefined;
  /** Asks for the reply to a try that had arrived, in place of failing with `ArrivedEarlier`. */
  readonly recover?: boolean;
  /** For a route that takes no key, where a second try is a second write. */
  readonly keyless?: boolean;
  /** False for a reply that stored nothing, such as a dry run's. */
  stored?(reply: Reply): boolean;
}

export interface Written<Request, Reply> {
  readonly reply: Reply;
  /** What was stored: with `recover`, it may be an earlier request than the one just sent. */
  readonly request: Request;
  /** An earlier try had gone unanswered. */
  readonly retried: boolean;
}

/** `randomUUID` is missing from pages served over plain HTTP. */
function newKey(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (word) => word.toString(36)).join("-");
}

function isAboutKey(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.status === status && error.errors[0]?.field === IDEMPOTENCY_KEY;
}

/** A reply that breaks off fails as a `TypeError` or a `SyntaxError` while its body is read. */
function isUncertain(error: unknown): boolean {
  const brokeOff = error instanceof TypeError || error instanceof SyntaxError;
  return brokeOff || isUnreachable(error) || isAboutKey(error, 503);
}

/**
 * Asks the user about the warnings, and sends the write again with their codes. A refusal uses no key up, so the key
 * and the version stay the same. If the user declines, the warnings are its refusal.
 */
async function sendConfirming<Request, Reply>(
  definition: WriteDefinition<Request, Reply>,
  request: Request,
  attempt: Attempt,
): Promise<Reply> {
  try {
    return await definition.send(request, attempt);
  } catch (error) {
    const warnings = warningsIn(error);
    const confirm = [...new Set([...(attempt.confirm ?? []), ...warnings.map(({ code }) => code)])];
    // A keyless write may be made of others, which have asked for themselves.
    const isNews = !definition.keyless && confirm.length > (attempt.confirm?.length ?? 0);
    if (!isNews || !(await askToConfirm(warnings, definition.several))) throw error;
    return sendConfirming(definition, request, { ...attempt, confirm });
  }
}

/**
 * One write after another, each stored at most once. Every try of a write has the same idempotency key, even
 * if the user has changed it or a try was refused, until the server says that one of them was stored.
 */
export class Writer<Request, Reply> {
  #key = newKey();
  #unanswered: Request[] = [];

  /** Whether a try may have been stored without the page knowing. */
  get inDoubt(): boolean {
    return this.#unanswered.length > 0;
  }

  async write(
    definition: WriteDefinition<Request, Reply>,
    request: Request,
  ): Promise<Written<Request, Reply>> {
    const retried = this.inDoubt;
    // The server refuses a used key with any body but the one that it stored, which singles that one out.
    for (const candidate of [request, ...(definition.recover ? this.#unanswered : [])]) {
      try {
        const headers = { idempotencyKey: this.#key, ifMatch: definition.version?.(candidate) };
        const reply = await sendConfirming(definition, candidate, headers);
        if (definition.stored?.(reply) === false) return { reply, request: candidate, retried: false };
        this.end();
        return { reply, request: candidate, retried };
      } catch (error) {
        if (definition.keyless) throw error;
        if (isAboutKey(error, 422)) continue;
        const uncertain = isUncertain(error);
        if ((uncertain || (statusOf(error) ?? 0) >= 500) && !this.#unanswered.includes(candidate))
          this.#unanswered.push(candidate);
        throw uncertain ? new Unanswered(error) : error;
      }
    }
    this.end();
    throw new ArrivedEarlier();
  }

  /** What is sent next is another write. */
  end(): void {
    this.#key = newKey();
    this.#unanswered = [];
  }
}
