import { accounts } from "./accounts.ts";
import { documents } from "./documents.ts";
import { importing } from "./importing.ts";
import { labels } from "./labels.ts";
import { links } from "./links.ts";
import { mail } from "./mail.ts";
import { records } from "./records.ts";
import { sheets } from "./sheets.ts";

export const de = {
  ...records,
  ...accounts,
  ...mail,
  ...labels,
  ...sheets,
  ...importing,
  ...documents,
  ...links,
};
