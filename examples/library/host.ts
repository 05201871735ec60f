// Run with: npx tsx examples/library/host.ts
import Fastify from "fastify";
import { createApp, type Json } from "ninefold";

const CENTS_PER_KILO = 450;

function priceParcel(grams: Json): { postage: string } {
  const cents = Math.ceil(Number(grams) / 1000) * CENTS_PER_KILO;
  return { postage: (cents / 100).toFixed(2) };
}

const app = await createApp({
  specification: { path: new URL("parcels.md", import.meta.url) },
  database: process.env.DATABASE ?? "parcels.db",
  functions: { priceParcel },
});

const email = "clerk@example.com";
await app
  .addUser({ name: "Clerk", email, roles: ["Clerk"], password: process.env.PASSWORD })
  .catch((error) => {
    // After the first start, the account is there already.
    if (error.code !== "DUPLICATE") throw error;
  });
const token = await app.createToken(email, "Example");

const server = Fastify();
server.get("/tariff", () => ({ centsPerKilo: CENTS_PER_KILO }));
await server.register(app.plugin);

const url = await server.listen({ host: "127.0.0.1", port: Number(process.env.PORT ?? 3000) });
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => server.close());
console.log(url, token);
