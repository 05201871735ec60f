import { createPrivateKey, generateKeyPairSync } from "node:crypto";

/**
 * An RSA key for the tests' identity providers. It is read back from text, because Node 20 deadlocks
 * if it collects the job that generated a key while that key is being exported.
 */
export const signingKey = createPrivateKey(
  generateKeyPairSync("rsa", {
    modulusLength: 2048,
    publicKeyEncoding: { type: "spki", format: "pem" },
    privateKeyEncoding: { type: "pkcs8", format: "pem" },
  }).privateKey,
);
