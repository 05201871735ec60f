import type {
  AccountSecurity,
  BrowserSession,
  CodeRequest,
  Enrolment,
  RecoveryCodes,
} from "../protocol/accounts.ts";
import { apiPath, type ClientOptions, type Method, queryString, send } from "./transport.ts";

/** The routes for sign-ins, second factors and single sign-on. */
export class SecurityClient {
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    this.#options = options;
  }

  #send<Reply>(method: Method, path: readonly string[], body?: CodeRequest): Promise<Reply> {
    return send(this.#options, method, apiPath(...path), { body });
  }

  /** For a browser to go to, not to fetch. */
  ssoUrl(next: string): string {
    return `${this.#options.baseUrl ?? ""}${apiPath("sso", "start")}${queryString({ next })}`;
  }

  of(userId: string): Promise<AccountSecurity> {
    return this.#send("GET", ["users", userId, "security"]);
  }

  giveCode(body: CodeRequest): Promise<void> {
    return this.#send("POST", ["session", "code"], body);
  }

  sessions(): Promise<{ readonly items: readonly BrowserSession[] }> {
    return this.#send("GET", ["account", "sessions"]);
  }

  endSession(id: string): Promise<void> {
    return this.#send("DELETE", ["account", "sessions", id]);
  }

  endOtherSessions(): Promise<void> {
    return this.#send("DELETE", ["account", "sessions"]);
  }

  beginEnrolment(): Promise<Enrolment> {
    return this.#send("POST", ["account", "second-factor"]);
  }

  confirmEnrolment(body: CodeRequest): Promise<RecoveryCodes> {
    return this.#send("POST", ["account", "second-factor", "confirm"], body);
  }

  turnOffSecondFactor(body: CodeRequest): Promise<void> {
    return this.#send("POST", ["account", "second-factor", "off"], body);
  }

  resetSecondFactor(userId: string): Promise<void> {
    return this.#send("DELETE", ["users", userId, "second-factor"]);
  }

  unlinkSso(userId: string): Promise<void> {
    return this.#send("DELETE", ["users", userId, "sso"]);
  }
}
