import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isStorableText } from "../../../src/common/values/text.ts";
import { readMailboxAddress } from "../../../src/services/jobs/mail-in/address.ts";
import { headersOf, keyOf } from "../../../src/services/jobs/mail-in/identity.ts";
import { parseMail, UnreadableMail } from "../../../src/services/jobs/mail-in/parse.ts";
import { readMessage } from "../../../src/services/jobs/mail-in/read.ts";
import { bounce, filePart, message, multipart, part, textPart } from "../../support/messages.ts";

const parse = (source: string, encoding: BufferEncoding = "utf8") => parseMail(Buffer.from(source, encoding));

const REPLY = { Subject: "Re: Printer", "In-Reply-To": "<sent@example.com>" };
const HTML = { "Content-Type": "text/html; charset=utf-8" };

describe("a reply's text is without what it quotes", () => {
  test.each([
    [
      "Gmail, whose attribution is wrapped",
      {},
      "It works.\n\nOn Mon, Mar 2, 2026 at 9:00\u202fAM The Helpdesk of Example <\nhelp@example.com> wrote:\n\n> QUOTED\n>\n",
    ],
    [
      "Gmail in German",
      {},
      "It works.\n\nAm Mo., 2. März 2026 um 09:00 Uhr schrieb Helpdesk <help@example.com\n>:\n\n> QUOTED\n",
    ],
    [
      "Gmail in HTML",
      HTML,
      '<div dir="ltr">It works.</div><br><div class="gmail_quote"><div class="gmail_attr">On Mon, Mar 2, 2026 at 9:00 AM Desk &lt;<a href="mailto:help@example.com">help@example.com</a>&gt; wrote:<br></div><blockquote class="gmail_quote">QUOTED</blockquote></div>',
    ],
    [
      "Apple Mail, whose attribution is quoted too",
      {},
      "It works.\n\n> On 2 Mar 2026, at 09:00, Desk <help@example.com> wrote:\n> \n> QUOTED\n",
    ],
    [
      "Apple Mail in HTML",
      HTML,
      '<html><body dir="auto">It works.<br><div><br><blockquote type="cite">On 2 Mar 2026, at 09:00, Desk wrote:<br></blockquote></div><blockquote type="cite"><div>QUOTED</div></blockquote></body></html>',
    ],
    [
      "Yahoo, which marks no line",
      {},
      "It works.\n\n    On Monday, March 2, 2026 at 09:00:00 AM GMT, Desk <help@example.com> wrote:  \n\nQUOTED",
    ],
    [
      "Outlook in Polish",
      {},
      "It works.\n\nOd: Desk\nWysłane: 2 marca 2026 09:00\nDo: Cleo\nTemat: Printer\n\nQUOTED",
    ],
    [
      "Outlook in Chinese",
      {},
      "It works.\n________\n发件人：Desk\n发送时间：2026年3月2日 9:00\n主题：Printer\n\nQUOTED",
    ],
    ["Thunderbird, from below", {}, "On 02/03/2026 09:00, Desk wrote:\n> QUOTED\n\nIt works.\n"],
    [
      "Outlook in plain text",
      {},
      "It works.\n\n-----Original Message-----\nFrom: Desk <help@example.com>\nSent: Monday, March 2, 2026 9:00 AM\nTo: Cleo\nSubject: Printer\n\nQUOTED",
    ],
    [
      "Outlook on the web, in Spanish",
      HTML,
      '<div>It works.</div><hr tabindex="-1"><div id="divRplyFwdMsg"><font><b>De:</b> Desk<br><b>Enviado:</b> lunes, 2 de marzo de 2026 9:00<br><b>Para:</b> Cleo<br><b>Asunto:</b> Printer</font><div>&nbsp;</div></div><div>QUOTED</div>',
    ],
    [
      "Outlook with Word's HTML, in German",
      HTML,
      '<html><head><title>x</title><style><!-- p.MsoNormal {margin:0} --></style><!--[if gte mso 9]><xml><o:shapedefaults/></xml><![endif]--></head><body><div class="WordSection1"><p class="MsoNormal">It works.<o:p></o:p></p><p class="MsoNormal"><o:p>&nbsp;</o:p></p><div style="border-top:solid #E1E1E1 1.0pt"><p class="MsoNormal"><b>Von:</b> Desk<br><b>Gesendet:</b> Montag, 2. März 2026 09:00<br><b>An:</b> Cleo<br><b>Betreff:</b> Printer</p></div><p>QUOTED</p></div></body></html>',
    ],
  ])("%s", async (_, headers, body) => {
    const { text, fullText } = await parse(message({ ...REPLY, ...headers }, body));
    expect(text).toBe("It works.");
    expect(fullText).toContain("QUOTED");
  });

  test("answers between the quotations stay, as do lines that only look like an attribution or headers", async () => {
    const own = "My trip:\nFrom: Berlin\nDate: 2 March\n\nYou asked:";
    const { text } = await parse(message(REPLY, `${own}\n> Which?\nThe red one.\n> Since when?\nMonday.`));
    expect(text).toBe(`${own}\n\nThe red one.\n\nMonday.`);
  });

  test.each([
    ["a first message", {}, "I typed\n> print all\nand nothing came."],
    [
      "Outlook's forward",
      { ...REPLY, Subject: "WG: Printer" },
      "See this.\n\nVon: Bo\nGesendet: Montag\nAn: Cleo\nBetreff: Printer\n\nIt is on fire.",
    ],
    [
      "Gmail's forward, under a subject of its own",
      REPLY,
      "See this.\n\n---------- Forwarded message ---------\nFrom: Bo <bo@example.org>\nDate: Mon\nSubject: Printer\n\nIt is on fire.",
    ],
    [
      "Apple Mail's forward",
      REPLY,
      "See this.\n\n> Begin forwarded message:\n>\n> From: Bo\n> It is on fire.",
    ],
  ])("%s stays whole", async (_, headers, body) => {
    expect((await parse(message(headers, body))).text).toBe(body);
  });
});

test.each([
  ["windows-1252", "quoted-printable", "Gr=FC=DFe, 5 =80 =96 da=\nnke", "Grüße, 5 € – danke"],
  ["iso-8859-1", "8bit", "Gr\xfc\xdfe \x80", "Grüße €"],
  ["koi8-r", "8bit", "\xf0\xd2\xc9\xd7\xc5\xd4", "Привет"],
  ["iso-2022-jp", "7bit", "\x1b$B$3$s$K$A$O\x1b(B", "こんにちは"],
  ["gb2312", "base64", "xOO6ww==", "你好"],
  ["ks_c_5601-1987", "base64", "vsiz5w==", "안녕"],
  ["utf-8; format=flowed", "7bit", "One long \nline", "One long line"],
])("text in %s, as %s", async (charset, encoding, body, expected) => {
  const headers = { "Content-Type": `text/plain; charset=${charset}`, "Content-Transfer-Encoding": encoding };
  expect((await parse(message(headers, body), "latin1")).text).toBe(expected);
});

test("headers are decoded, and addresses are valid and in lower case", async () => {
  const headers = {
    From: '"=?iso-8859-1?Q?M=FCller=2C_J=F6rg?=" <Joerg@Example.ORG>',
    To: 'Desks: help@example.com, "Sales, East" <SALES@example.com>;, nobody',
    Cc: "undisclosed-recipients:;",
    Subject: "=?utf-8?B?RHJ1Y2tlciDwn5ao?=\n =?utf-8?Q?=0D=0Akaputt=00?=",
    "In-Reply-To": "<c@x> (Cleo's message)",
    References: "<a@x>\n <b@x><c@x>",
  };
  expect(await parse(message(headers))).toMatchObject({
    from: "joerg@example.org",
    name: "Müller, Jörg",
    to: ["help@example.com", "sales@example.com"],
    cc: [],
    subject: "Drucker 🖨 kaputt",
    answers: ["<c@x>", "<b@x>", "<a@x>"],
    automatic: false,
  });
  expect(await parse(message({ From: "bo@example.org", Subject: null }, ""))).toMatchObject({
    name: "bo@example.org",
    subject: "",
    text: "",
  });
});

test("HTML is made plain, also beside a blank text, and inline images and attached mail are files", async () => {
  const html =
    '<h1>Order</h1><script>alert(1)</script><table><tr><td>Ink</td><td>2 &euro;</td></tr><tr><td>Paper</td><td>&lt;b&gt;</td></tr></table><img src="cid:1"><a href="https://example.org/x">Track it</a>';
  const image = { "Content-Type": "image/png", "Content-Disposition": "inline", "Content-ID": "<1>" };
  const attached = message({ Subject: "Inner" }, "Inner text");
  const { text, files } = await parse(
    message(
      ...multipart("mixed", [
        part(
          ...multipart("alternative", [
            textPart(" "),
            part(...multipart("related", [textPart(html, "html"), filePart("", "PNG", image)])),
          ]),
        ),
        filePart("", "A", {
          "Content-Disposition": "attachment; filename*=utf-8''..%2F%C3%9Cbersicht%E2%80%AE.pdf",
        }),
        part({ "Content-Type": "message/rfc822", "Content-Disposition": "attachment" }, attached),
      ]),
    ),
  );
  expect(text).toBe("Order\n\nInk 2 €\nPaper <b>\n\nTrack it <https://example.org/x>");
  expect(files.map(({ name, type }) => `${name} ${type}`)).toEqual([
    "attachment image/png",
    "Übersicht.pdf application/pdf",
    "message.eml message/rfc822",
  ]);
  expect(files.map(({ bytes }) => String(bytes))).toEqual([
    "PNG",
    "A",
    expect.stringContaining("Inner text"),
  ]);
});

test("Apple Mail's text on both sides of an attachment is all there", async () => {
  const inline = { "Content-Disposition": "inline; filename=a.pdf" };
  const parts = [textPart("Before"), filePart("a.pdf", "A", inline), textPart("After")];
  expect((await parse(message(...multipart("mixed", parts)))).text).toMatch(/^Before\s+After$/);
});

test("the secret of a link that an answer quotes is taken out", async () => {
  const body = `See https://app.example.com/_/link#${"a1_-".repeat(11)} and https://example.org/page#${"b".repeat(30)}`;
  expect((await parse(message(REPLY, body))).fullText).toBe(
    `See https://app.example.com/_/link#… and https://example.org/page#${"b".repeat(30)}`,
  );
});

describe("a link's secret is in nothing that could be stored", () => {
  const secret = "Zq3-_Kd8".repeat(6).slice(0, 43);
  const link = `https://app.example.com/_/link#nfl_${secret}`;
  const base64 = (text: string, type: string) => filePart("a", text, { "Content-Type": type });
  const inner = message(...multipart("alternative", [base64(`${link}\nEND`, "text/html")]));
  const QP = { "Content-Transfer-Encoding": "quoted-printable" };

  test.each([
    ["a subject", message({ Subject: `https://a.example/_/password#${secret}` }, "END")],
    ["Safe Links", message({}, `https://safe.example/?url=${encodeURIComponent(link)}&data=END`)],
    ["Proofpoint", message({}, `https://defense.example/v3/__${link.replace("#", "*")}__;Iw!!END`)],
    ["a returned mail", message(...multipart("mixed", [part({ "Content-Type": "message/rfc822" }, inner)]))],
    ["an attached mail", message(...multipart("mixed", [base64(inner, "application/octet-stream")]))],
    ...[26, 30, 33, 50, 70].flatMap((at) => [
      [`a line wrapped at ${at}`, message({}, `> ${link.slice(0, at)}\n> ${link.slice(at)}\nEND`)],
      [`a soft break at ${at}`, message(QP, `${link.slice(0, at)}=\n${link.slice(at)}\nEND`)],
    ]),
  ])("%s", async (_, source) => {
    async function everyText(bytes: Uint8Array): Promise<string> {
      const { subject, fullText, files } = await parseMail(bytes);
      const attached = await Promise.all(files.map((file) => everyText(file.bytes)));
      return [String(bytes), subject, fullText, ...attached].join();
    }
    expect(await everyText(Buffer.from(source))).toContain("Kd8");
    const safe = await everyText((await readMessage(Buffer.from(source))).safeSource);
    expect(safe).not.toMatch(/Kd8|Zq3/);
    expect(safe).toContain("END");
  });

  test("and other links, and files that are not text, stay as they are", async () => {
    const parts = [textPart(`https://example.org/password#${secret}`), filePart("a.zip", `PK\0${link}`)];
    expect((await readMessage(Buffer.from(message(...multipart("mixed", parts))))).safeSource).toBeNull();
  });
});

test.each([
  [{ "Auto-Submitted": "auto-replied" }, true],
  [{ "Auto-Submitted": "Auto-Generated" }, true],
  [{ "X-Auto-Response-Suppress": "All" }, true],
  [{ Precedence: "bulk", "X-Autoreply": "yes" }, true],
  [{ "Return-Path": "<>" }, true],
  [{ From: "Mail Delivery Subsystem <MAILER-DAEMON>" }, true],
  [{ "Auto-Submitted": "no" }, false],
  [{ "X-Auto-Response-Suppress": "DR, RN, NRN" }, false],
  [{ Precedence: "list", "List-Id": "<help.example.com>" }, false],
  [{ From: "Jo Postmaster <jo@example.org>", Subject: "Out of office supplies" }, false],
])("with %j, automatic is %s", async (headers, automatic) => {
  expect((await parse(message(headers))).automatic).toBe(automatic);
});

test("a bounce names its mail, and a delay or an answer that speaks of one is none", async () => {
  const about = "<sent@example.com>";
  const bounceIn = async (source: string) => (await parse(source)).bounce;
  expect(await bounceIn(bounce(about))).toEqual({ about, status: "5.1.1" });
  expect(await bounceIn(bounce(about, { action: "delayed", status: "4.4.1" }))).toBeNull();
  const exchange = multipart("report; report-type=delivery-status", [
    part(...multipart("alternative", [textPart("Not found"), textPart("<p>Not found</p>", "html")])),
    part({ "Content-Type": "message/delivery-status" }, "Action: failed\nStatus: 5.1.10\n"),
    part(
      { "Content-Type": "message/rfc822" },
      message({ References: "<first@example.com>", "Message-ID": about }),
    ),
  ]);
  expect(await bounceIn(message(...exchange))).toEqual({ about, status: "5.1.10" });
  const copy = `------ This is a copy of the message ------\n\nMessage-ID: ${about}\nAction: failed`;
  expect(await bounceIn(message({ "X-Failed-Recipients": "a@example.org" }, copy))).toEqual({
    about,
    status: null,
  });
  expect(await bounceIn(message(REPLY, copy))).toBeNull();
});

test("a message that is cut short or damaged anywhere gives text that can be stored, or a reason", async () => {
  const whole = Buffer.from(
    message(
      ...multipart("mixed", [textPart("<p>Grüße &#0; &#xD800;</p>", "html"), filePart("ü.pdf", "A")], REPLY),
    ),
  );
  const place = fc.nat(whole.length - 1);
  await fc.assert(
    fc.asyncProperty(place, fc.array(fc.tuple(place, fc.nat(255))), async (cut, changes) => {
      const damaged = Buffer.from(whole);
      for (const [at, byte] of changes) damaged[at] = byte;
      const mail = await parseMail(damaged.subarray(0, whole.length - cut)).catch((error) => error);
      if (mail instanceof UnreadableMail) return;
      const texts = [
        mail.name,
        mail.subject,
        mail.text,
        mail.fullText,
        ...mail.files.map(({ name }) => name),
      ];
      expect(texts.every(isStorableText)).toBe(true);
    }),
    { seed: 1, numRuns: 150 },
  );
});

test("a message is known by what its sender wrote, whatever servers add", () => {
  const key = (headers: object, body = "Hello") =>
    keyOf(Buffer.from(message({ "Message-ID": "<1@x>", Subject: "A long one", ...headers }, body)));
  expect(key({ Received: "by a", Status: "RO", Subject: "A long\n one" })).toBe(key({}));
  const others = [key({}), key({}, "Hullo"), key({ "Message-ID": "<2@x>" }), key({ From: "bo@example.org" })];
  expect(new Set(others).size).toBe(4);
  const alarm = (Received: string) => key({ "Message-ID": null, Date: null, Received });
  expect(alarm("by mx; 09:00")).not.toBe(alarm("by mx; 09:05"));
  expect(String(headersOf(Buffer.from("A: 1\r\n\r\nB\n\nC")))).toBe("A: 1\r\n\r\n");
});

test("off loopback, a password goes only over TLS with a trusted certificate", () => {
  expect(readMailboxAddress("imap://help%40example.com:a%2Fb@imap.example.com/Support%20EU")).toEqual({
    host: "imap.example.com",
    port: 143,
    tls: "STARTTLS",
    checksCertificate: true,
    user: "help@example.com",
    password: "a/b",
    folder: "Support EU",
  });
  expect(readMailboxAddress("imaps://a:b@example.com")).toMatchObject({
    port: 993,
    tls: "implicit",
    folder: "INBOX",
  });
  for (const text of [
    "imaps://example.com",
    "pop3://a:b@example.com",
    "imaps://a:100%@example.com",
    "imaps://a:b#c@d",
  ])
    expect(readMailboxAddress(text), text).toBeNull();
});
