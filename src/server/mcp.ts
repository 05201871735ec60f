import { createRequire } from "node:module";
import {
  type CallToolResult,
  createMcpHandler,
  type Tool as ListedTool,
  ProtocolError,
  ProtocolErrorCode,
  Server,
} from "@modelcontextprotocol/server";
import type { FastifyReply, FastifyRequest } from "fastify";
import { memoized } from "../common/values/cache.ts";
import type { Actor, FileContent, JsonText } from "../runtime/engine/index.ts";
import { didYouMean, quote } from "../runtime/engine/index.ts";
import type { Access } from "../runtime/policy/access.ts";
import { instructionsFor } from "./api-schema/mcp/instructions.ts";
import { type Tool, toolsOf } from "./api-schema/mcp/tools.ts";
import { surfaceOf } from "./api-schema/surface.ts";
import type { ServerContext } from "./context.ts";
import { causeOf, problemDocument } from "./failures.ts";

const { version } = createRequire(import.meta.url)("../../package.json") as { version: string };

const instructions = memoized(instructionsFor);

const toolsFor = memoized((access: Access): ReadonlyMap<string, Tool> => {
  const tools = surfaceOf(access).flatMap((surface) => toolsOf(access.model, surface));
  return new Map(tools.map((tool) => [tool.name, tool]));
});

function resultOf(text: JsonText, isError: boolean): CallToolResult {
  return { content: [{ type: "text", text }], structuredContent: JSON.parse(text), isError };
}

function resultOfFile({ name, type, bytes }: FileContent): CallToolResult {
  const facts = resultOf(JSON.stringify({ name, type, size: bytes.length }), false);
  const resource = {
    uri: `file:///${encodeURIComponent(name)}`,
    mimeType: type,
    blob: Buffer.from(bytes).toString("base64"),
  };
  return { ...facts, content: [...facts.content, { type: "resource", resource }] };
}

/** The low-level `Server`, since `McpServer` would check input itself, and refuse it without the engine's codes. */
function serverFor(context: ServerContext, actor: Actor, reply: FastifyReply): Server {
  const { engine } = context;
  const tools = toolsFor(engine.unitOfWork(actor).access);
  const server = new Server(
    { name: "ninefold", title: engine.model.name, version },
    { capabilities: { tools: {} }, instructions: instructions(engine.model) },
  );
  server.setRequestHandler("tools/list", () => ({
    tools: [...tools.values()].map(({ call: _, ...listed }) => listed as ListedTool),
  }));
  server.setRequestHandler("tools/call", async ({ params: { name, arguments: given = {} } }) => {
    const tool = tools.get(name);
    if (!tool) {
      const detail = `There is no tool ${quote(name)} for this token's roles.${didYouMean(name, tools.keys())}`;
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, detail);
    }
    try {
      const answer = await tool.call(engine, actor, given);
      return typeof answer === "string" ? resultOf(answer, false) : resultOfFile(answer);
    } catch (error) {
      return resultOf(JSON.stringify(problemDocument(context, reply, await causeOf(context, error))), true);
    }
  });
  return server;
}

/** Answers one message with a server of its own, so nothing is kept between requests. */
export async function answerMcp(
  context: ServerContext,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<Buffer> {
  const actor = { ...request.actor, channel: "mcp" };
  // No stream outlives its request, so a reply can be sent whole.
  const handler = createMcpHandler(() => serverFor(context, actor, reply), {
    maxSubscriptions: 0,
    keepAliveMs: 0,
  });
  const headers = Object.entries(request.headers).flatMap(([name, value]): [string, string][] =>
    /^(?:accept|content-type|mcp-.*)$/.test(name) ? [[name, String(value)]] : [],
  );
  const asked = new Request(`${context.origin}/api/mcp`, { method: "POST", headers });
  const response = await handler.fetch(asked, { parsedBody: request.body });
  const type = response.headers.get("content-type");
  if (type) reply.type(type);
  reply.code(response.status);
  return Buffer.from(await response.arrayBuffer());
}
