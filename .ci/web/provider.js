// A real OpenID provider on loopback, for the tests: node provider.js PORT REDIRECT_URI
// Whatever name is typed signs in, and the provider claims that name's address at example.org.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

const [port, redirect] = process.argv.slice(2);
const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ client_id: "goldboard", client_secret: "a secret for tests", redirect_uris: [redirect] }],
  pkce: { required: () => true },
  // Its own sign-in page loads fonts from another site.
  features: { devInteractions: { enabled: false } },
  claims: { openid: ["sub", "email", "email_verified"] },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, email: `${sub}@example.org`, email_verified: true }) }),
});
const protocol = provider.callback();
const PAGE = '<!doctype html><main><form method="post"><label>Identifier <input name="name"></label><button>Authorize</button></form></main>';

createServer(async (request, response) => {
  if (!request.url.startsWith("/interaction/")) return protocol(request, response);
  if (request.method === "GET") return response.setHeader("content-type", "text/html").end(PAGE);
  const accountId = new URLSearchParams(await text(request)).get("name");
  if (!accountId) return provider.interactionFinished(request, response, { error: "access_denied" });
  const grant = new provider.Grant({ accountId, clientId: "goldboard" });
  grant.addOIDCScope("openid");
  await provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
}).listen(Number(port), "127.0.0.1");
