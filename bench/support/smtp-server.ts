// A real SMTP server on loopback, in a process of its own. It answers each message from its parent with its counts.
import type { AddressInfo } from "node:net";
import { SMTPServer } from "smtp-server";

const counts = { mails: 0, connections: 0 };
const server = new SMTPServer({
  authOptional: true,
  disabledCommands: ["STARTTLS"],
  disableReverseLookup: true,
  onConnect(_session, accept) {
    counts.connections++;
    accept();
  },
  onData(stream, _session, accept) {
    stream.resume().on("end", () => {
      counts.mails++;
      accept();
    });
  },
});
// A client that hangs up is reported as an error.
server.on("error", () => {});
server.listen(0, "127.0.0.1", () => process.send?.((server.server.address() as AddressInfo).port));
process.on("message", () => process.send?.(counts)).on("disconnect", () => process.exit());
