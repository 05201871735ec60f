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
import { didYouMean, quote } from "../engine/admission.ts";
import type { Actor, JsonText } from "../engine/api.ts";
import { instructionsFor } from "../interfaces/mcp/instructions.ts";
import { type Tool, toolsOf } from "../interfaces/mcp/tools.ts";
import { surfaceOf } from "../interfaces/surface.ts";
import type { Access } from "../policy/access.ts";
import { memoized } from "../values/cache.ts";
import { causeOf, problemDocument } from "./failures.ts";
import type { Site } from "./site.ts";

const { version } = createRequire(import.meta.url)("../../package.json") as { version: string };

const instructions = memoized(instructionsFor);

const toolsFor = memoized((access: Access): ReadonlyMap<string, Tool> => {
  const tools = surfaceOf(access).flatMap((surface) => toolsOf(access.model, surface));
  return new Map(tools.map((tool) => [tool.name, tool]));
});

function resultOf(text: JsonText, isError: boolean): CallToolResult {
  return { content: [{ type: "text", text }], structuredContent: JSON.parse(text), isError };
}

/** The low-level `Server`, since `McpServer` would check input itself, and refuse it without the engine's codes. */
function serverFor(site: Site, actor: Actor, reply: FastifyReply): Server {
  const { engine } = site;
  const tools = toolsFor(engine.workspace(actor).access);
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
      return resultOf(await tool.call(engine, actor, given), false);
    } catch (error) {
      return resultOf(JSON.stringify(problemDocument(site, reply, await causeOf(site, error))), true);
    }
  });
  return server;
}

/** Answers one message with a server of its own, so nothing is kept between requests. */
export async function answerMcp(site: Site, request: FastifyRequest, reply: FastifyReply): Promise<Buffer> {
  const actor = { ...request.actor, door: "mcp" };
  // No stream outlives its request, so a reply can be sent whole.
  const handler = createMcpHandler(() => serverFor(site, actor, reply), {
    maxSubscriptions: 0,
    keepAliveMs: 0,
  });
  const headers = Object.entries(request.headers).flatMap(([name, value]): [string, string][] =>
    /^(?:accept|content-type|mcp-.*)$/.test(name) ? [[name, String(value)]] : [],
  );
  const asked = new Request(`${site.origin}/api/mcp`, { method: "POST", headers });
  const response = await handler.fetch(asked, { parsedBody: request.body });
  const type = response.headers.get("content-type");
  if (type) reply.type(type);
  reply.code(response.status);
  return Buffer.from(await response.arrayBuffer());
}
