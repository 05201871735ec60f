import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

export type Era = "legacy" | { pin: string };

/** The SDK's own client. The caller closes it. */
export async function connectMcp(url: string, token: string, mode: Era = "legacy") {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/api/mcp", url), { requestInit }));
  return {
    client,
    tools: async () => (await client.listTools()).tools,
    /** `body` is the record, or for a tool error the problem. */
    async call(name: string, input: Record<string, unknown> = {}) {
      const result = await client.callTool({ name, arguments: input });
      const [{ text }] = result.content as [{ type: "text"; text: string }];
      return { result, isError: result.isError === true, text, body: JSON.parse(text) };
    },
  };
}
