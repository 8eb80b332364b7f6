import { expect, type Page } from "@playwright/test";
import {
  createCsvFile,
  enterPokemon,
  findEvolution,
  openSection,
  openView,
  test,
} from "./fixtures.ts";
import { simulateCsv } from "./service.ts";

/** In Firefox, `page.goBack` never resolves between entries that differ only in their query. */
async function traverseHistory(page: Page, delta: number): Promise<void> {
  await page.evaluate((delta) => {
    history.go(delta);
    return new Promise<void>((resolve) => addEventListener("popstate", () => resolve()));
  }, delta);
}

test("Back returns to the previous Pokémon, across views", async ({ page }) => {
  await page.goto("/");
  await enterPokemon(page, "Pidgey", "388");
  await openView(page, "Box");
  await openView(page, "Predict");
  await enterPokemon(page, "Eevee", "612");
  await traverseHistory(page, -1);
  await expect(page.getByRole("heading", { name: "Pidgey, CP 388" })).toBeVisible();
  await expect(page.getByRole("combobox", { name: "Pokémon" })).toHaveValue("Pidgey");
  await traverseHistory(page, 1);
  await expect(page.getByRole("heading", { name: "Eevee, CP 612" })).toBeVisible();
});

test("Back returns to an example, and to the previous CP with its details", async ({ page }) => {
  await page.goto("/");
  await page.getByRole("link", { name: "Eevee 612" }).click();
  await enterPokemon(page, "Pidgey", "388");
  await openSection(page, "Add details");
  await page.getByLabel("HP", { exact: true }).fill("80");
  await expect(page.getByRole("button", { name: "Clear HP 80" })).toBeVisible();
  await page.getByLabel("CP now").selectText();
  await page.keyboard.type("210");
  await expect(page).toHaveURL("/?species=pidgey&cp=210");
  await traverseHistory(page, -1);
  await expect(page).toHaveURL("/?species=pidgey&cp=388&hp=80");
  await traverseHistory(page, -1);
  await expect(page.getByRole("heading", { name: "Eevee, CP 612" })).toBeVisible();
});

test("Back and reload keep the box, its open rows and the scroll position", async ({ page }) => {
  await page.goto("/#box");
  await page.locator("#box-file").setInputFiles(createCsvFile("box.csv", simulateCsv(200)));
  await page.getByLabel("Sort by").selectOption("CP gained");
  await page.locator("#ranking summary").nth(20).click();
  const openRow = page.locator("#ranking details[open]");
  const expectedText = (await openRow.textContent()) ?? "";
  const getScrollTop = () => page.evaluate(() => Math.round(scrollY));
  const expectedScrollTop = await getScrollTop();
  expect(expectedScrollTop).toBeGreaterThan(500);

  // A real click would first scroll to the link on a wide screen.
  await page.getByRole("link", { name: "Models" }).dispatchEvent("click");
  await expect.poll(getScrollTop).toBe(0);
  for (const restorePage of [() => page.goBack(), () => page.reload()]) {
    await restorePage();
    await expect(openRow).toHaveText(expectedText);
    await expect.poll(getScrollTop).toBe(expectedScrollTop);
  }
});

test("reload keeps an open section", async ({ page }) => {
  await page.goto("/?species=pidgey&cp=388");
  await openSection(page, "Add details");
  await page.getByRole("radio", { name: "100%" }).check();
  await expect(page).toHaveURL("/?species=pidgey&cp=388&stars=4");
  await page.reload();
  await expect(page.getByRole("radio", { name: "100%" })).toBeChecked();
});

test("/docs links back, and sends a prediction", async ({ page }) => {
  await page.goto("/");
  await page.getByRole("link", { name: "API" }).click();
  await page
    .getByRole("button", { name: /^POST \/predict/ })
    .first()
    .click();
  await page.getByRole("button", { name: "Execute" }).click();
  await expect(page.locator(".live-responses-table")).toContainText('"evolves_to": "pidgeotto"');
  await page.getByRole("link", { name: "Back to evocp" }).click();
  await expect(page.getByLabel("CP now")).toBeVisible();
});

test("loads in under 150 kB", async ({ page }) => {
  await page.goto("/?species=eevee&cp=612");
  await expect(findEvolution(page, "Vaporeon")).toBeVisible();
  const byteCount = await page.evaluate(() =>
    ["navigation", "resource"]
      .flatMap((type) => performance.getEntriesByType(type) as PerformanceResourceTiming[])
      .reduce((sum, entry) => sum + entry.transferSize, 0),
  );
  console.log(`Transferred ${byteCount} bytes.`);
  expect(byteCount).toBeGreaterThan(10_000);
  expect(byteCount).toBeLessThan(150_000);
});
