// Gives each test its own service, and fails it on a console error or a request to another host.
import { readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { withService } from "./service.ts";

/** API syntax, a placeholder without a value, or a model id. None may be shown to a user. */
const RAW_TEXT = /`|\?\w+=|\b(GET|POST) \/|\{\w+\}|\bundefined\b|\bNaN\b|\[object|\b[\da-f]{16}/;

const SCREENSHOT_DIRECTORY = process.env.EVOCP_TEST_SCREENSHOTS;

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from it.
  baseURL: ({}, use) => withService(use),
  page: async ({ page, baseURL }, use) => {
    const pageErrors: string[] = [];
    page.on("pageerror", (error) => pageErrors.push(String(error)));
    page.on("console", (message) => {
      // Chromium logs each response with a 4xx or 5xx status.
      const isHttpError = message.text().startsWith("Failed to load resource");
      if (message.type() === "error" && !isHttpError) pageErrors.push(message.text());
    });
    page.on("request", (request) => {
      const { origin, protocol } = new URL(request.url());
      if (origin !== baseURL && protocol !== "data:") pageErrors.push(`Fetched ${request.url()}`);
    });
    await use(page);
    // In Firefox, the stylesheet that Playwright adds for a screenshot violates the page's policy.
    const isExpected = (text: string) => SCREENSHOT_DIRECTORY && text.includes("inline style");
    expect(pageErrors.filter((text) => !isExpected(text))).toEqual([]);
  },
});

/**
 * Asserts that the page has no raw text, no horizontal overflow, and no axe violation in either
 * theme. If EVOCP_TEST_SCREENSHOTS names a directory, saves a screenshot of each theme there.
 */
export async function expectPresentable(page: Page, stateName: string): Promise<void> {
  await expect(page.locator("[aria-busy], .progress-bar:visible")).toHaveCount(0);
  expect(await page.locator("body").innerText()).not.toMatch(RAW_TEXT);
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  expect(width).toBeLessThanOrEqual(page.viewportSize()?.width ?? 0);

  const { name, use } = test.info().project;
  // Firefox cannot emulate a theme over WebDriver BiDi.
  const themes =
    use.browserName === "firefox" ? (["light"] as const) : (["dark", "light"] as const);
  for (const colorScheme of themes) {
    await page.emulateMedia({ colorScheme });
    const path = `${SCREENSHOT_DIRECTORY}/${stateName}-${name}-${colorScheme}.png`;
    if (SCREENSHOT_DIRECTORY) await page.screenshot({ path, fullPage: true });
    const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ["violations"] });
    const { violations } = await axe.analyze();
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`)).toEqual([]);
  }
}

export function createCsvFile(name: string, text: string) {
  return { name, mimeType: "text/csv", buffer: Buffer.from(text) };
}

/** Uses the keyboard, because the page discards a click that follows another within 400 ms. */
export function pressButton(scope: Page | Locator, name: string | RegExp): Promise<void> {
  return scope.getByRole("button", { name, exact: true }).press("Enter");
}

export function openView(page: Page, name: string): Promise<void> {
  return page.getByRole("navigation").getByRole("link", { name }).click();
}

export function openSection(page: Page, title: string | RegExp): Promise<void> {
  return page.locator("summary").filter({ hasText: title }).click();
}

/** Presses the button `name`, and returns the file that it saves. */
export async function downloadFile(page: Page, name: string) {
  const directory = test.info().project.use.launchOptions?.downloadsPath;
  if (!directory) {
    const event = page.waitForEvent("download");
    await pressButton(page, name);
    const download = await event;
    return {
      name: download.suggestedFilename(),
      text: await readFile(await download.path(), "utf8"),
    };
  }
  // Firefox saves a blob without a download event.
  await pressButton(page, name);
  const file = { name: "", text: "" };
  await expect(async () => {
    const names = await readdir(directory);
    expect(names).toHaveLength(1);
    file.name = names.join();
    file.text = await readFile(join(directory, file.name), "utf8");
    expect(file.text).not.toBe("");
  }).toPass({ timeout: 20_000 });
  await rm(join(directory, file.name));
  return file;
}

/** Returns the list to which the URL of each later request for `pathname` is appended. */
export function recordRequests(page: Page, pathname: string): string[] {
  const urls: string[] = [];
  page.on("request", (request) => {
    if (new URL(request.url()).pathname === pathname) urls.push(request.url());
  });
  return urls;
}

/** Returns the row of the evolution `name` in the Predict view. */
export function findEvolution(page: Page, name: string): Locator {
  const title = page.locator(".evolution-title").getByText(name, { exact: true });
  return page.locator(".evolution").filter({ has: title });
}

export async function enterPokemon(page: Page, name: string, cp: string): Promise<void> {
  await page.getByRole("combobox", { name: "Pokémon" }).fill(name);
  await page.keyboard.press("Tab");
  await expect(page).toHaveURL(new RegExp(`species=${name}`, "i"));
  await page.getByLabel("CP now").fill(cp);
  await expect(page.getByRole("heading", { name: `${name}, CP ${cp}` })).toBeVisible();
}
