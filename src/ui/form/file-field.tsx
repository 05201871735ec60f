import { Button, CloseButton, FileButton, Input } from "@mantine/core";
import { IconPaperclip, IconUpload } from "@tabler/icons-react";
import { useIsMutating, useMutation } from "@tanstack/react-query";
import { type ReactNode, useId, useRef } from "react";
import type { Attachment } from "../../protocol/records.ts";
import { messageOf } from "../common/messages.ts";
import { api } from "../data/api.ts";
import { useApp } from "../data/app.ts";
import { listOf } from "../data/values.ts";
import { words } from "../words/index.ts";
import { type FieldProps, labelling } from "./input-props.ts";

const UPLOAD_KEY = ["upload"];

/** A form must wait for these, or it would be saved without them. */
export function useUploading(): boolean {
  return useIsMutating({ mutationKey: UPLOAD_KEY }) > 0;
}

export function FileField({ state }: FieldProps): ReactNode {
  const { formats, maxUploadBytes } = useApp();
  const id = useId();
  const resetChooser = useRef<() => void>(null);
  const multiple = state.field.type.kind === "files";
  const files = listOf(state.value) as readonly Attachment[];
  const set = (next: readonly Attachment[]): void =>
    state.set({ value: multiple ? next : (next[0] ?? null) });

  const upload = useMutation({
    mutationKey: UPLOAD_KEY,
    mutationFn: async (picked: readonly File[]) => {
      const attached = [...files];
      for (const file of picked) {
        const { name, type, size } = file;
        if (size > maxUploadBytes) throw new Error(words.form.tooLarge(name, formats.bytes(maxUploadBytes)));
        attached.push({ id: (await api.upload(file, name)).id, name, type, size });
        set([...attached]);
      }
    },
    // Otherwise choosing the same file again would go unnoticed.
    onSettled: () => resetChooser.current?.(),
  });

  const error = upload.error ? messageOf(upload.error) : state.error;
  return (
    <Input.Wrapper {...labelling(state)} id={id} labelElement="div" error={error}>
      <div className="files">
        {files.map((file) => (
          <span key={file.id} className="row file">
            <IconPaperclip size={14} className="muted" aria-hidden />
            <span className="truncate">{file.name}</span>
            <CloseButton
              size={24}
              iconSize={14}
              className="push"
              aria-label={words.form.remove(file.name)}
              disabled={upload.isPending}
              onClick={() => set(files.filter((other) => other !== file))}
            />
          </span>
        ))}
        {(multiple || files.length === 0) && (
          <FileButton
            multiple={multiple}
            resetRef={resetChooser}
            onChange={(picked) => upload.mutate(listOf(picked) as File[])}
          >
            {(chooser) => (
              <Button
                {...chooser}
                variant="default"
                className="attach"
                leftSection={<IconUpload size={14} />}
                loading={upload.isPending}
                aria-label={words.form.attachTo(state.field.label)}
                aria-describedby={error ? `${id}-error` : undefined}
                data-error={error ? true : undefined}
              >
                {words.form.attach}
              </Button>
            )}
          </FileButton>
        )}
      </div>
    </Input.Wrapper>
  );
}
