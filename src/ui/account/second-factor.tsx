import { Button, CopyButton } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type {
  AccountSecurity,
  CodeRequest,
  Enrolment,
  EnrolmentRequest,
} from "../../common/protocol/accounts.ts";
import { Dialog } from "../common/dialog.tsx";
import { announce, announceFailure } from "../common/messages.ts";
import { Secret } from "../common/secret.tsx";
import { api, refreshData } from "../data/api.ts";
import { useApp } from "../data/app.ts";
import { t } from "../i18n/index.ts";
import { useWrite } from "../write/use-write.ts";
import { QrCode } from "./qr-code.tsx";
import { codeField, currentPasswordField, SimpleForm } from "./simple-form.tsx";

export function SecondFactor({ security }: { security: AccountSecurity }): ReactNode {
  const { secondFactor: on, recoveryCodesLeft } = security;
  const [turningOff, setTurningOff] = useState(false);
  const asksPassword = useApp().signIn.passwords && security.password;
  const [asking, setAsking] = useState(false);
  const begin = useWrite({
    keyless: true,
    send: (body: EnrolmentRequest) => api.security.beginEnrolment(body),
    onSuccess: () => setAsking(false),
    onError: asksPassword ? undefined : announceFailure,
  });
  const setUp = (): void => (asksPassword ? setAsking(true) : begin.start({}));
  return (
    <section className="card settings stack">
      <div>
        <h2>{t.factor.title}</h2>
        <p className="muted">{on ? t.factor.onWhy(recoveryCodesLeft) : t.factor.offWhy}</p>
      </div>
      <div>
        <Button variant={on ? "default" : "filled"} onClick={() => (on ? setTurningOff(true) : setUp())}>
          {on ? t.factor.turnOff : t.factor.setUp}
        </Button>
      </div>
      {asking && (
        <Dialog
          title={t.factor.title}
          onClose={() => {
            setAsking(false);
            begin.reset();
          }}
        >
          <SimpleForm
            request={begin}
            submit={t.factor.next}
            fields={[{ ...currentPasswordField("password"), description: t.factor.passwordWhy }]}
          />
        </Dialog>
      )}
      {begin.reply && <Enrol enrolment={begin.reply} onClose={begin.reset} />}
      {turningOff && <TurnOff onClose={() => setTurningOff(false)} />}
    </section>
  );
}

function Enrol({ enrolment, onClose }: { enrolment: Enrolment; onClose: () => void }): ReactNode {
  const confirm = useWrite({
    keyless: true,
    send: (body: CodeRequest) => api.security.confirmEnrolment(body),
    onSuccess: refreshData,
  });
  return (
    <Dialog title={confirm.reply ? t.factor.recovery : t.factor.title} onClose={onClose}>
      {confirm.reply ? (
        <RecoveryCodeList codes={confirm.reply.recoveryCodes} onClose={onClose} />
      ) : (
        <div className="stack">
          <p className="muted">{t.factor.scan}</p>
          <QrCode text={enrolment.uri} label={t.factor.qrCode} />
          <Secret label={t.factor.key} help={t.factor.keyWhy} value={enrolment.secret} />
          <SimpleForm request={confirm} submit={t.factor.turnOn} fields={[codeField()]} />
        </div>
      )}
    </Dialog>
  );
}

function RecoveryCodeList({ codes, onClose }: { codes: readonly string[]; onClose: () => void }): ReactNode {
  return (
    <div className="stack">
      <p className="muted">{t.factor.recoveryWhy}</p>
      <ul className="plain-list card recovery-codes">
        {codes.map((code) => (
          <li key={code}>{code}</li>
        ))}
      </ul>
      <div className="row">
        <CopyButton value={codes.join("\n")}>
          {({ copied, copy }) => (
            <Button variant="default" onClick={copy} autoFocus>
              {copied ? t.common.copied : t.common.copy}
            </Button>
          )}
        </CopyButton>
        <Button ml="auto" onClick={onClose}>
          {t.factor.saved}
        </Button>
      </div>
    </div>
  );
}

function TurnOff({ onClose }: { onClose: () => void }): ReactNode {
  const request = useWrite({
    keyless: true,
    send: (body: CodeRequest) => api.security.turnOffSecondFactor(body),
    onSuccess: async () => {
      await refreshData();
      announce(t.factor.turnedOff);
      onClose();
    },
  });
  return (
    <Dialog title={t.factor.title} onClose={onClose}>
      <SimpleForm request={request} submit={t.factor.turnOff} fields={[codeField(t.factor.codeWhy)]} />
    </Dialog>
  );
}
