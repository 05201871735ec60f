import { Button } from "@mantine/core";
import type { ReactNode } from "react";
import type { CodeRequest } from "../../protocol/accounts.ts";
import { announceFailure } from "../common/messages.ts";
import { api } from "../data/api.ts";
import { refreshSession, useSignIn } from "../data/session.ts";
import { words } from "../words/index.ts";
import { Entrance } from "./entrance.tsx";
import { codeField, SimpleForm } from "./simple-form.tsx";

/** The last step of every way of signing in, for an account with a second factor. */
export function CodePage(): ReactNode {
  const request = useSignIn((body: CodeRequest) => api.security.giveCode(body));
  return (
    <Entrance title={words.factor.enter} text={words.factor.enterWhy}>
      <SimpleForm
        request={request}
        submit={words.factor.verify}
        fields={[{ ...codeField(words.factor.codeWhy), autoFocus: true }]}
      />
      <Button variant="default" onClick={() => api.accounts.signOut().then(refreshSession, announceFailure)}>
        {words.common.cancel}
      </Button>
    </Entrance>
  );
}
