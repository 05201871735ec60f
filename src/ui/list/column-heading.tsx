import { type ReactNode, useRef } from "react";
import type { ColumnDescription } from "../../common/protocol/app.ts";
import { COLUMN_WIDTHS } from "../../common/protocol/collaboration.ts";
import { Heading, type Sorting } from "./cells.tsx";

const DRAGGED = "application/x-ninefold-column";

interface Props {
  readonly column: ColumnDescription;
  readonly sorting: Sorting;
  /** Another column was dropped on this one. */
  onMoveHere(path: string): void;
  /** 0 asks for the usual width. */
  onResize(width: number, final: boolean): void;
}

/** A heading that a pointer can move, and resize by its edge. For the keyboard, the Columns menu does both. */
export function ColumnHeading({ column, sorting, onMoveHere, onResize }: Props): ReactNode {
  const drag = useRef<{ origin: number; width?: number }>(null);
  return (
    <Heading
      column={column}
      sorting={sorting}
      data-path={column.path}
      draggable
      onDragStart={(event) => event.dataTransfer.setData(DRAGGED, column.path)}
      onDragOver={(event) => event.dataTransfer.types.includes(DRAGGED) && event.preventDefault()}
      onDrop={(event) => onMoveHere(event.dataTransfer.getData(DRAGGED))}
    >
      <span
        className="column-edge"
        aria-hidden
        // Or else the heading would be dragged.
        onMouseDown={(event) => event.preventDefault()}
        onPointerDown={({ currentTarget, pointerId, clientX }) => {
          currentTarget.setPointerCapture(pointerId);
          drag.current = { origin: clientX - (currentTarget.parentElement?.offsetWidth ?? 0) };
        }}
        onPointerMove={({ clientX }) => {
          if (!drag.current) return;
          const width = Math.round(clientX - drag.current.origin);
          drag.current.width = Math.min(Math.max(width, COLUMN_WIDTHS.least), COLUMN_WIDTHS.most);
          onResize(drag.current.width, false);
        }}
        onLostPointerCapture={() => {
          if (drag.current?.width) onResize(drag.current.width, true);
          drag.current = null;
        }}
        onDoubleClick={() => onResize(0, true)}
      />
    </Heading>
  );
}
