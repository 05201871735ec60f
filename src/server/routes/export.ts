import type { FastifyInstance } from "fastify";
import type { Site } from "../site.ts";

export function exportRoute(_api: FastifyInstance, _site: Site): void {}
