import type { ReactNode } from "react";
import type { RecordData } from "../../common/protocol/records.ts";

/** A line of a list that is no record, such as a group's heading. */
export interface OtherLine {
  readonly id: string;
  /** Its cells, which have one button. `span` counts the cells of a record's row. */
  draw(span: number, tabIndex: number | undefined): ReactNode;
}

export type Line = RecordData | OtherLine;

export function isRecord(line: Line): line is RecordData {
  return "version" in line;
}
