// Times the Box view with a real export on a slow uplink. It asserts no time.
// Usage: EVOCP_TEST_BINARY=RELEASE_BUILD EVOCP_TEST_REFERENCE=DIRECTORY node benchmark.ts
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { chromium, type Locator } from "@playwright/test";
import config from "./playwright.config.ts";
import { withService } from "./service.ts";

const ROW_COUNT = 10_000;
const UPLINK_BITS_PER_SECOND = 1_500_000;
const LATENCY_MS = 40;

/** Returns the reference export, with its rows repeated to `ROW_COUNT`. */
async function buildExport(): Promise<Buffer> {
  const directory = process.env.EVOCP_TEST_REFERENCE;
  if (!directory) throw new Error("EVOCP_TEST_REFERENCE must name the reference directory");
  const text = await readFile(join(directory, "scans/poke-genie-export.csv"), "utf8");
  const [header, ...lines] = text.trimEnd().split("\n");
  const rows = Array.from({ length: ROW_COUNT }, (_, index) => lines[index % lines.length]);
  return Buffer.from([header, ...rows].join("\n"));
}

/** Prints the time from the start of `action` until `result` is visible. */
async function printDuration(label: string, action: () => Promise<unknown>, result: Locator) {
  const startMs = performance.now();
  await action();
  await result.waitFor();
  console.log(`${label}: ${((performance.now() - startMs) / 1000).toFixed(2)} s`);
}

const file = { name: "export.csv", mimeType: "text/csv", buffer: await buildExport() };
await withService(async (url) => {
  const { launchOptions, viewport } = config.projects?.[0]?.use ?? {};
  await using browser = await chromium.launch(launchOptions);
  const page = await browser.newPage({ viewport, locale: "en-US" });
  await page.goto(`${url}/#box`, { waitUntil: "networkidle" });
  const session = await page.context().newCDPSession(page);
  await session.send("Network.enable", { maxTotalBufferSize: 0, maxResourceBufferSize: 0 });
  await session.send("Network.emulateNetworkConditions", {
    offline: false,
    latency: LATENCY_MS,
    uploadThroughput: UPLINK_BITS_PER_SECOND / 8,
    downloadThroughput: -1,
  });

  const selectFile = () => page.locator("#box-file").setInputFiles(file);
  await printDuration("Ranking (goal 5 s)", selectFile, page.locator("#ranking"));
  await page.getByRole("radio", { name: "Plan" }).check();
  await page.getByLabel("Find a family").fill("Eevee");
  const input = page.getByLabel("Eevee Candy");
  // An evolution costs 25 candy and returns one.
  for (const candy of [26, 27, 28]) {
    const total = page.getByText(`${candy - 24} candy left`);
    await printDuration("Candy edit (goal 0.5 s)", () => input.fill(String(candy)), total);
  }
});
