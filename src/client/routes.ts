import { apiPath, type ClientOptions, type Method, type RequestOptions, send } from "./transport.ts";

/** A group of the API's routes, with a method for each. Every refusal is thrown as an `ApiError`. */
export abstract class Routes {
  protected readonly options: ClientOptions;

  constructor(options: ClientOptions = {}) {
    this.options = options;
  }

  protected send<Reply>(
    method: Method,
    path: readonly string[],
    options: RequestOptions = {},
  ): Promise<Reply> {
    return send(this.options, method, apiPath(...path), options);
  }

  /** For a browser to go to, not to fetch. */
  protected url(...path: readonly string[]): string {
    return `${this.options.baseUrl ?? ""}${apiPath(...path)}`;
  }
}
