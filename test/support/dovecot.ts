import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { ImapFlow } from "imapflow";
import { findDovecot } from "../../scripts/system-packages.js";

export const hasDovecot = findDovecot() !== undefined;

/** Every user's. It is also the one OAuth 2 token that the server takes. */
export const IMAP_PASSWORD = "p@ss:w/rd";

export type Dovecot = Awaited<ReturnType<typeof startDovecot>>;

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Dovecot refuses to keep mail as root, and without root it cannot change user. */
function configuration(folder: string, port: number) {
  const { uid, gid, username } = userInfo();
  const owner = uid === 0 ? "uid=65534 gid=65534" : `uid=${uid} gid=${gid}`;
  const group = execFileSync("id", ["-gn"], { encoding: "utf8" }).trim();
  const asMyself = `default_login_user = ${username}\ndefault_internal_user = ${username}\ndefault_internal_group = ${group}`;
  return `
    base_dir = ${folder}/run
    state_dir = ${folder}/run
    log_path = ${folder}/log
    ${uid === 0 ? "" : asMyself}
    protocols = imap
    listen = 127.0.0.1
    ssl_cert = <${folder}/certificate.pem
    ssl_key = <${folder}/key.pem
    auth_mechanisms = plain xoauth2
    auth_failure_delay = 0
    first_valid_uid = 1
    # A session that outlives its folder would damage the index files of a new one of the same name.
    mail_location = maildir:~/Maildir:INDEX=MEMORY
    mail_fsync = never
    mail_max_userip_connections = 100
    passdb {
      driver = static
      args = password=${IMAP_PASSWORD} nodelay=y
    }
    userdb {
      driver = static
      args = ${owner} home=${folder}/mail/%n
    }
    service anvil {
      chroot =
      unix_listener anvil-auth-penalty {
        mode = 0
      }
    }
    service imap-login {
      chroot =
      service_count = 0
      inet_listener imap {
        port = 0
      }
      inet_listener imaps {
        port = ${port}
      }
    }
  `;
}

/** A real IMAP server, over TLS on a loopback port. */
export async function startDovecot() {
  const folder = mkdtempSync(join(tmpdir(), "ninefold-imap-"));
  mkdirSync(join(folder, "mail"));
  chmodSync(folder, 0o755);
  chmodSync(join(folder, "mail"), 0o777);
  const newKey = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost";
  execFileSync("openssl", [...newKey.split(" "), "-keyout", "key.pem", "-out", "certificate.pem"], {
    cwd: folder,
    stdio: "ignore",
  });
  const port = await freePort();
  writeFileSync(join(folder, "dovecot.conf"), configuration(folder, port));
  const server = spawn(findDovecot() as string, ["-F", "-c", join(folder, "dovecot.conf")], {
    stdio: ["ignore", "ignore", "inherit"],
  });
  const exited = once(server, "exit");
  for (let isUp = false; !isUp; await setTimeout(20)) {
    if (server.exitCode !== null) throw new Error("Dovecot did not start");
    const probe = connect(port, "127.0.0.1");
    isUp = await once(probe, "connect").then(Boolean, () => false);
    probe.destroy();
  }
  const clients: ImapFlow[] = [];

  return {
    /** The folder `Help` of a new user. */
    async mailbox() {
      const user = `desk${clients.length}@example.com`;
      const client = new ImapFlow({
        host: "127.0.0.1",
        port,
        secure: true,
        tls: { rejectUnauthorized: false },
        auth: { user, pass: IMAP_PASSWORD },
        disableCompression: true,
        logger: false,
      });
      clients.push(client.on("error", () => {}));
      await client.connect();
      await client.mailboxCreate("Help");
      const urlWith = (password: string, name = "Help") =>
        `imaps://${encodeURIComponent(user)}:${encodeURIComponent(password)}@127.0.0.1:${port}/${name}`;
      return {
        url: urlWith(IMAP_PASSWORD),
        urlWith,
        status: () => client.status("Help", { messages: true, unseen: true, uidValidity: true }),
        async deliver(message: string | Buffer, arrivedAt?: Date) {
          if (!(await client.append("Help", message, [], arrivedAt))) throw new Error("It was not delivered");
        },
        /** Makes the folder anew, empty and with another UIDVALIDITY. */
        async replace() {
          await client.mailboxDelete("Help");
          await client.mailboxCreate("Help");
        },
      };
    },
    async close() {
      for (const client of clients) client.close();
      server.kill();
      await exited;
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
