// Starts the built binary on a free port, in a temporary directory.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempDisposable, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

const BINARY =
  process.env.EVOCP_TEST_BINARY ?? join(import.meta.dirname, "../../target/debug/evocp");
export const TOKEN = "a-token-for-the-browser-tests";
export const TRAIN_TOKEN = "a-token-with-the-scope-train";
export const OBSERVE_TOKEN = "a-token-with-the-scope-observe";

export async function withService(useService: (url: string) => Promise<void>): Promise<void> {
  await using directory = await mkdtempDisposable(join(tmpdir(), "evocp-"));
  const tokens = `${TOKEN}\n${TRAIN_TOKEN} trainer train\n${OBSERVE_TOKEN} app observe\n`;
  await writeFile(join(directory.path, "evocp.token"), tokens, { mode: 0o600 });
  const env = { EVOCP_LISTEN: "127.0.0.1:0" };
  const server = spawn(BINARY, { cwd: directory.path, env });
  const exited = once(server, "exit");
  try {
    const url = await new Promise<string>((resolve, reject) => {
      let log = "";
      for (const output of [server.stdout, server.stderr]) {
        output.on("data", (chunk) => {
          log += chunk;
          const address = log.match(/listening on (http:\/\/[\d.]+:\d+)\D/)?.[1];
          if (address) resolve(address);
        });
      }
      exited.then(() => reject(new Error(`evocp stopped: ${log}`)), reject);
    });
    await useService(url);
  } finally {
    server.kill("SIGKILL");
    await exited;
  }
}

/** Simulated evolutions, as CSV. */
export function simulateCsv(rowCount: number): string {
  const args = ["simulate", "--rows", String(rowCount), "--seed", "1"];
  return execFileSync(BINARY, args, { maxBuffer: 1 << 26 }).toString();
}
