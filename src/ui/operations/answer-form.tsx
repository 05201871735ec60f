import { Button, Textarea } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { OutboxMail } from "../../common/protocol/jobs.ts";
import { announce } from "../common/messages.ts";
import { api, refreshData } from "../data/api.ts";
import { t } from "../i18n/index.ts";
import { announceAndRefresh } from "../write/keyless.ts";
import { useWrite } from "../write/use-write.ts";

/** Lets a demo's Admin write back as the mail's recipient. */
export function AnswerForm({ mail: { id, to } }: { mail: OutboxMail }): ReactNode {
  const [text, setText] = useState("");
  const answer = useWrite({
    keyless: true,
    send: () => api.call("answerFromOutbox", { params: { id }, body: { text } }),
    onSuccess: ({ result }) => {
      announce(t.outbox.answered[result]);
      setText("");
      return refreshData();
    },
    onError: announceAndRefresh,
  });
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        answer.start();
      }}
    >
      <Textarea
        label={t.outbox.answerAs(to)}
        rows={3}
        value={text}
        onChange={({ currentTarget }) => setText(currentTarget.value)}
      />
      <div>
        <Button type="submit" variant="default" disabled={text.trim() === ""} loading={answer.pending}>
          {t.outbox.sendAnswer}
        </Button>
      </div>
    </form>
  );
}
