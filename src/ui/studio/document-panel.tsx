import { NativeSelect } from "@mantine/core";
import { type ReactNode, useEffect, useState } from "react";
import { STUDIO_ROUTES } from "../../common/protocol/routes/studio.ts";
import type { DocumentPreview, PageMark, RunningState } from "../../common/protocol/studio.ts";
import { ask } from "./api.ts";
import "./document-panel.css";

/** The browser's font has the same widths as the PDF's, or is stretched to them. */
function draw(mark: PageMark, key: number): ReactNode {
  const { x, y, width } = mark;
  switch (mark.kind) {
    case "box":
      return <rect key={key} x={x} y={y} width={width} height={mark.height} fill={mark.colour} />;
    case "image":
      return <image key={key} x={x} y={y} width={width} height={mark.height} href={mark.source} />;
    case "text":
      return (
        <text
          key={key}
          x={x}
          y={y}
          textLength={width}
          fill={mark.colour}
          fontSize={mark.size}
          fontWeight={mark.bold ? "bold" : "normal"}
          fontStyle={mark.italic ? "italic" : "normal"}
        >
          {mark.text}
        </text>
      );
  }
}

/** Draws the pages itself, since a PDF viewer in a frame would flash and lose its place at each edit. */
export function DocumentPanel({
  running,
  email,
}: {
  running: RunningState;
  email: string | null;
}): ReactNode {
  const [choice, setChoice] = useState<{ name?: string; id?: string }>({});
  const [preview, setPreview] = useState<DocumentPreview | null>(null);
  const [trouble, setTrouble] = useState<string | null>(null);
  const { documents, run } = running;
  const name = (documents.find((each) => each.name === choice.name) ?? documents[0])?.name;

  // biome-ignore lint/correctness/useExhaustiveDependencies: `run` goes up with each edit that has been loaded
  useEffect(() => {
    if (name === undefined) return;
    let isCurrent = true;
    ask(STUDIO_ROUTES.document, { body: { name, id: choice.id, email: email ?? undefined } }).then(
      (answer) => {
        if (!isCurrent) return;
        setPreview(answer);
        setTrouble(null);
      },
      (error: Error) => isCurrent && setTrouble(error.message),
    );
    return () => {
      isCurrent = false;
    };
  }, [name, choice.id, email, run]);

  return (
    <div className="panel stack">
      <div className="row wrap">
        <NativeSelect
          aria-label="Document"
          size="xs"
          value={name}
          data={documents.map((each) => ({ value: each.name, label: each.label }))}
          onChange={(event) => setChoice({ name: event.currentTarget.value })}
        />
        {preview && (
          <NativeSelect
            aria-label="Record"
            size="xs"
            value={choice.id ?? preview.id}
            data={preview.records.map(({ id, title }) => ({ value: id, label: title }))}
            onChange={(event) => setChoice({ name, id: event.currentTarget.value })}
          />
        )}
        {preview && !trouble && <span className="muted small">{preview.fileName}</span>}
      </div>
      {trouble ? <p role="alert">{trouble}</p> : preview && <Pages preview={preview} />}
    </div>
  );
}

function Pages({
  preview: { width, height, pages, count, isOffered },
}: {
  preview: DocumentPreview;
}): ReactNode {
  return (
    <>
      {!isOffered && (
        <p className="muted small">
          This record does not offer it to this person. It is shown with all data, as a mail would have it.
        </p>
      )}
      {[...pages.entries()].map(([index, marks]) => (
        <svg
          key={index}
          className="document-page"
          viewBox={`0 0 ${width} ${height}`}
          aria-label={`Page ${index + 1}`}
        >
          {marks.map(draw)}
        </svg>
      ))}
      {count > pages.length && <p className="muted small">The PDF has {count} pages.</p>}
    </>
  );
}
