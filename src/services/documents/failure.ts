/** Why a document cannot be laid out. It crosses from the thread, so it is data. */
export type Cause =
  | { readonly kind: "no font"; readonly codePoint: number }
  | { readonly kind: "bad font" | "bad image"; readonly path: string }
  | { readonly kind: "too many pages"; readonly limit: number };

export class LayoutFailure extends Error {
  override readonly cause: Cause;

  constructor(cause: Cause) {
    super(cause.kind);
    this.cause = cause;
  }
}
