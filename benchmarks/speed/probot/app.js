// The baseline: Probot checks the signature and calls a handler that does nothing.
import { run } from "probot";

const server = await run((app) => app.on("pull_request", async () => {}));
console.log(`Listening on http://127.0.0.1:${server.port}`);
