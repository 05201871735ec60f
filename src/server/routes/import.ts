import type { FastifyInstance } from "fastify";
import type { Site } from "../site.ts";

export function importRoutes(_api: FastifyInstance, _site: Site): void {}
