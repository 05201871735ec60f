import { connect } from "node:net";

type Headers = Record<string, string>;

export type HttpClient = ReturnType<typeof httpClient>;
export type HttpReply = Awaited<ReturnType<HttpClient["send"]>>;

/** Sends JSON, unless the body is bytes or a form. `body` in the reply is parsed if it is JSON. */
export function httpClient(url: string, always: Headers = {}) {
  async function send(method: string, path: string, body?: unknown, headers: Headers = {}) {
    const raw = body === undefined || body instanceof Uint8Array || body instanceof FormData;
    const response = await fetch(url + path, {
      method,
      headers: { ...(raw ? {} : { "content-type": "application/json" }), ...always, ...headers },
      body: raw ? (body as RequestInit["body"]) : JSON.stringify(body),
    });
    const bytes = Buffer.from(await response.arrayBuffer());
    const text = bytes.toString();
    const isJson = text !== "" && /json/.test(response.headers.get("content-type") ?? "");
    return {
      status: response.status,
      headers: response.headers,
      bytes,
      text,
      body: JSON.parse(isJson ? text : "null"),
    };
  }

  return {
    send,
    get: (path: string, headers?: Headers) => send("GET", path, undefined, headers),
    post: (path: string, body?: unknown, headers?: Headers) => send("POST", path, body, headers),
    put: (path: string, body?: unknown, headers?: Headers) => send("PUT", path, body, headers),
    patch: (path: string, body?: unknown, headers?: Headers) => send("PATCH", path, body, headers),
    delete: (path: string, headers?: Headers) => send("DELETE", path, undefined, headers),
    upload(name: string, content: string | Uint8Array, type = "text/plain") {
      const form = new FormData();
      form.append("file", new Blob([content], { type }), name);
      return send("POST", "/api/files", form);
    },
  };
}

/** A client that holds the cookie which a reply has set. */
export function withCookie(url: string, reply: HttpReply) {
  const cookie = reply.headers.get("set-cookie")?.split(";")[0];
  if (!cookie) throw new Error(`No cookie was set: ${reply.status} ${reply.text}`);
  return httpClient(url, { cookie });
}

/** For what `fetch` will not send. Resolves when the server closes the connection. */
export function sendRaw(url: string, request: string) {
  const { hostname, port } = new URL(url);
  return new Promise<{ status: number; head: string; text: string }>((resolve, reject) => {
    let received = "";
    const socket = connect(Number(port), hostname, () => socket.write(request, "latin1"));
    socket.on("data", (chunk) => {
      received += chunk;
    });
    socket.on("error", (error) => received === "" && reject(error));
    socket.on("close", () => {
      const [head = "", text = ""] = received.split("\r\n\r\n");
      resolve({ status: Number(head.split(" ")[1]), head, text });
    });
  });
}
