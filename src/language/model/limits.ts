/** The steps of work that one request may take, unless `MAX_WORK` says otherwise. */
export const DEFAULT_MAX_WORK = 30_000_000;
