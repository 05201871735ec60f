import { accounts } from "./accounts.ts";
import { labels } from "./labels.ts";
import { mail } from "./mail.ts";
import { records } from "./records.ts";

export const de = { ...records, ...accounts, ...mail, ...labels };
