import { Button, TextInput } from "@mantine/core";
import type { ReactNode, SyntheticEvent } from "react";
import { MIN_PASSWORD_LENGTH } from "../../common/protocol/accounts.ts";
import { failuresOf } from "../common/messages.ts";
import { Callout } from "../common/notice.tsx";
import { t } from "../i18n/index.ts";
import type { Write } from "../write/use-write.ts";

export interface SimpleField<Name extends string> {
  readonly name: Name;
  readonly label: string;
  readonly type?: "email" | "password";
  readonly autoComplete: string;
  readonly description?: string;
  readonly autoFocus?: boolean;
}

export function codeField(description?: string): SimpleField<"code"> {
  return { name: "code", label: t.factor.code, autoComplete: "one-time-code", description };
}

export function currentPasswordField<Name extends string>(name: Name): SimpleField<Name> {
  return { name, label: t.account.currentPassword, type: "password", autoComplete: "current-password" };
}

export function newPasswordField(): SimpleField<"password"> {
  return {
    name: "password",
    label: t.account.newPassword,
    type: "password",
    autoComplete: "new-password",
    description: t.account.passwordRule(MIN_PASSWORD_LENGTH),
  };
}

interface Props<Name extends string> {
  readonly fields: readonly SimpleField<Name>[];
  readonly submit: string;
  readonly request: Pick<Write<NoInfer<Record<Name, string>>>, "error" | "pending" | "start">;
  /** Optional inputs, whose state is the caller's. They must have no `name`. */
  readonly children?: ReactNode;
}

/** A few required text fields that make one request. */
export function SimpleForm<Name extends string>({
  fields,
  submit,
  request,
  children,
}: Props<Name>): ReactNode {
  const failures = request.error ? failuresOf(request.error) : [];
  const general = failures.filter((failure) => !fields.some((field) => field.name === failure.field));

  function send(event: SyntheticEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = event.currentTarget;
    request.start(Object.fromEntries(new FormData(form)) as Record<Name, string>, {
      onSuccess: () => form.reset(),
    });
  }

  return (
    <form className="stack" onSubmit={send}>
      {general.length > 0 && <Callout>{general.map((failure) => failure.detail).join(" ")}</Callout>}
      {fields.map((field) => (
        <TextInput
          key={field.name}
          {...field}
          required
          withAsterisk={false}
          error={failures.find((failure) => failure.field === field.name)?.detail}
        />
      ))}
      {children}
      <Button type="submit" mt={4} loading={request.pending}>
        {submit}
      </Button>
    </form>
  );
}
