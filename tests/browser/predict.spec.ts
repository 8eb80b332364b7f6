import { expect, type Page } from "@playwright/test";
import { enterPokemon, expectPresentable, openSection, pressButton, test } from "./fixtures.ts";

function findCard(page: Page, name: string) {
  return page.locator(".evolution").filter({ has: page.getByRole("heading", { name }) });
}

function findSpeciesField(page: Page) {
  return page.getByRole("combobox", { name: "Pokémon" });
}

test("lists evolutions strongest first, on one scale, with odds and requirements", async ({
  page,
}) => {
  await page.goto("/");
  await expect(page.getByRole("link", { name: "Eevee 612" })).toBeVisible();
  await expectPresentable(page, "predict-empty");
  await page.goto("/?species=eevee&cp=612&stars=4");
  const names = "Espeon Glaceon Vaporeon Sylveon Flareon Leafeon Jolteon Umbreon".split(" ");
  await expect(page.locator(".evolution h3")).toHaveText(names);
  await expect(findCard(page, "Vaporeon")).toContainText("1 in 3");
  await expect(findCard(page, "Glaceon")).toContainText("Glacial Lure");
  await expect(findCard(page, "Umbreon")).toContainText("10 km");
  await expect(findCard(page, "Umbreon")).toContainText("night");
  const share = await findCard(page, "Umbreon")
    .locator(".bar")
    .evaluate((bar) => Number.parseFloat(bar.style.getPropertyValue("--high")));
  expect(share).toBeCloseTo((100 * 1221) / 1811);
  await expectPresentable(page, "predict-branches");
});

test("shows the level, IVs, league result and power-up cost", async ({ page }) => {
  await page.goto("/?species=eevee&cp=539&attack_iv=2&defense_iv=14&stamina_iv=13");
  await expect(page.locator("#prediction")).toContainText(/Level 20\s· IVs 2\/14\/13/);
  const card = findCard(page, "Umbreon");
  await expect(card).toContainText(/Great League.*Rank 290.*CP 1487 at level 27/);
  await expect(card).toContainText(/47,000 stardust\s· 42 candy/);
  await expect(card).toContainText(/At level 40.*225,000 stardust/);
  await page.getByLabel("League").selectOption("Little Cup");
  await expect(card).toContainText("Over the 500 CP limit");
});

test("labels cumulative candy", async ({ page }) => {
  await page.goto("/?species=pidgey&cp=388");
  await expect(findCard(page, "Pidgeotto")).toContainText("682–737");
  await expect(page.locator(".evolution").first()).toContainText(
    "62 candy in total, for 2 evolutions",
  );
  await expectPresentable(page, "predict-result");
});

test("shows active inputs beside the result, and clears them with the species", async ({
  page,
}) => {
  await page.goto("/?species=pidgey&cp=388");
  await openSection(page, "Add details");
  await page.getByLabel("Purified").check();
  await expect(findCard(page, "Pidgeotto")).toContainText("10 candy");
  await expectPresentable(page, "predict-details");
  await openSection(page, "Add details");
  await expect(page.getByRole("button", { name: "Clear Purified" })).toBeVisible();

  await enterPokemon(page, "Magikarp", "150");
  await expect(findCard(page, "Gyarados")).toContainText("400 candy");
  await expect(page).toHaveURL("/?species=magikarp&cp=150");
});

test("takes the highlighted suggestion on Tab, blur, Enter and tap", async ({ page }) => {
  await page.goto("/");
  const species = findSpeciesField(page);
  const typeName = async (text: string, expectedOption: RegExp) => {
    await species.fill(text);
    await expect(page.getByRole("option", { name: expectedOption, selected: true })).toBeVisible();
  };
  await typeName("Taubs", /^Pidgey/);
  await expectPresentable(page, "predict-suggestions");
  await page.keyboard.press("Tab");
  await expect(species).toHaveValue("Pidgey");
  await typeName("magik", /^Magikarp/);
  await page.getByRole("heading", { level: 1 }).click();
  await expect(species).toHaveValue("Magikarp");
  await typeName("eeve", /^Eevee/);
  await page.keyboard.press("Enter");
  await expect(species).toHaveValue("Eevee");
  await expect(page.getByLabel("CP now")).toBeFocused();
  await typeName("pidge", /^Pidgey/);
  await page.getByRole("option", { name: /^Pidgeotto/ }).click();
  await expect(species).toHaveValue("Pidgeotto");
});

test("takes the typed name while its search is pending", async ({ page }) => {
  await page.goto("/?cp=388");
  await findSpeciesField(page).fill("pid");
  await expect(page.getByRole("option", { name: /^Pidgey/, selected: true })).toBeVisible();
  await page.route("/species?*", () => {});
  await findSpeciesField(page).fill("pidgeotto");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { name: "Pidgeotto, CP 388" })).toBeVisible();
});

test("reports a final form before a CP is typed, and offers its earlier stages", async ({
  page,
}) => {
  await page.goto("/");
  await findSpeciesField(page).fill("Pidgeot");
  await page.keyboard.press("Tab");
  await expect(page.getByRole("alert")).toContainText("Pidgeot does not evolve");
  await expect(page.getByRole("alert").getByRole("button")).toHaveCount(2);
  await expectPresentable(page, "predict-final-form");
  await pressButton(page, "Pidgeotto");
  await expect(findSpeciesField(page)).toHaveValue("Pidgeotto");
  await expect(page.getByLabel("CP now")).toBeFocused();
});

test("withholds the error of an incomplete CP until the field is left", async ({ page }) => {
  await page.goto("/?species=pidgey");
  const response = page.waitForResponse(
    (it) => it.url().includes("/predict") && it.status() === 422,
  );
  await page.getByLabel("CP now").pressSequentially("3");
  await response;
  await page.waitForTimeout(2000);
  await expect(page.getByRole("alert")).toHaveCount(0);
  await page.getByLabel("CP now").blur();
  await expect(page.getByLabel("CP now")).toHaveAccessibleDescription(/from 10/);
});

test("words an error beside its field, with an action", async ({ page }) => {
  await page.goto("/?species=pidgy&cp=388&hp=20");
  await expect(findSpeciesField(page)).toHaveAccessibleDescription("No Pokémon is named “pidgy”.");
  await expectPresentable(page, "predict-unknown-species");
  await pressButton(page, "Pidgey");

  // The section with the HP field is closed.
  await expect(page.getByRole("alert")).toContainText(/HP.*74.*91/);
  await pressButton(page, "Edit HP");
  const hp = page.getByLabel("HP", { exact: true });
  await expect(hp).toBeFocused();
  await expect(hp).toHaveAccessibleDescription(/74.*91/);
  await expectPresentable(page, "predict-field-error");
  await pressButton(page, "Clear HP");
  await expect(findCard(page, "Pidgeotto")).toBeVisible();
});

test("offers the input, form or model under which a rejected Pokémon matches", async ({ page }) => {
  await page.goto("/?species=machop&cp=767&hp=114&stardust=2500");
  await pressButton(page, "It is my Best Buddy");
  await expect(findCard(page, "Machoke")).toContainText("1218");

  await page.goto("/?species=vulpix&cp=1150");
  await expect(page.getByRole("alert")).toBeVisible();
  await expectPresentable(page, "predict-impossible-cp");

  await page.goto("/?species=chikorita&cp=300&model=game-2016");
  await expect(page.getByRole("alert")).toContainText("Chikorita was not in the game");
  await expectPresentable(page, "predict-not-in-model");
  await pressButton(page.getByRole("alert"), "Use default model");
  await expect(findCard(page, "Bayleef")).toBeVisible();
});

test("keeps a Purified typed beside the name in the address", async ({ page }) => {
  await page.goto("/?cp=388");
  await findSpeciesField(page).fill("Purified Zubat");
  await page.keyboard.press("Enter");
  await expect(findCard(page, "Golbat")).toContainText("22 candy");
  await page.reload();
  await expect(findCard(page, "Golbat")).toContainText("22 candy");
});

test("renders markup in the address as text", async ({ page }) => {
  await page.goto(`/?cp=10&species=${encodeURIComponent("<img src=x>")}`);
  await expect(page.getByRole("alert")).toContainText("<img src=x>");
});
