import { expect, type Page } from "@playwright/test";
import {
  enterPokemon,
  expectPresentable,
  findEvolution,
  openSection,
  pressButton,
  test,
} from "./fixtures.ts";

async function openEvolution(page: Page, name: string) {
  const row = findEvolution(page, name);
  await row.locator("summary").click();
  return row;
}

function findSpeciesField(page: Page) {
  return page.getByRole("combobox", { name: "Pokémon" });
}

test("lists evolutions strongest first, on one screen, with odds and requirements", async ({
  page,
}) => {
  await page.goto("/");
  await expect(page.getByRole("link", { name: "Eevee 612" })).toBeVisible();
  await expectPresentable(page, "predict-empty");
  await page.goto("/?species=eevee&cp=612&stars=4");
  const names = "Espeon Glaceon Vaporeon Sylveon Flareon Leafeon Jolteon Umbreon Eevee".split(" ");
  await expect(page.locator(".evolution-title > strong")).toHaveText(names);
  await expect(findEvolution(page, "Vaporeon")).toContainText("1 in 3");
  await expect(findEvolution(page, "Glaceon")).toContainText("Glacial Lure");
  await expect(findEvolution(page, "Umbreon")).toContainText(/night.*10 km/);
  await expect(findEvolution(page, "Flareon")).toHaveAttribute("style", /type-fire/);
  await expectPresentable(page, "predict-branches");

  await page.getByLabel("League").evaluate((select) => select.scrollIntoView());
  await expect(findEvolution(page, "Espeon")).toBeInViewport({ ratio: 1 });
  // A trial click fails if the navigation bar covers the row.
  const scrollTop = await page.evaluate(() => scrollY);
  await findEvolution(page, "Eevee").click({ trial: true });
  expect(await page.evaluate(() => scrollY)).toBe(scrollTop);
});

test("opens to the league verdict, rank and total cost", async ({ page }) => {
  await page.goto("/?species=eevee&cp=539&attack_iv=2&defense_iv=14&stamina_iv=13");
  await expect(page.locator("#prediction")).toContainText(/Level 20\s· IVs 2\/14\/13/);
  await expect(findEvolution(page, "Umbreon")).toContainText(/Fits\s· Rank 290 of 4,096/);
  await expect(findEvolution(page, "Eevee")).toContainText("Too weak");
  const row = await openEvolution(page, "Umbreon");
  await expect(row).toContainText(/Great LeagueFits.*Rank 290.*CP 1487 at level 27/);
  await expect(row).toContainText(/Total cost: 47,000 stardust\s· 67 candy/);
  await expect(row).toContainText(/At level 40.*225,000 stardust\s· 273 candy/);
  await expect(row).not.toContainText("Add the");
  await expectPresentable(page, "predict-open-row");
  await page.getByLabel("League").selectOption("Little Cup");
  await expect(row).toContainText(/Too strong\s· Over the 500 CP limit/);
});

test("asks for the IVs, and includes the evolution's candy in the cost", async ({ page }) => {
  await page.goto("/?species=swablu&cp=400");
  const row = await openEvolution(page, "Altaria");
  await expect(row).toContainText(/Total cost: .* stardust\s· 4\d\d–\d+ candy/);
  await expect(row).toContainText("Add the three IVs for an exact rank.");
  await expect(row.locator("summary")).not.toContainText("Rank");
  await expectPresentable(page, "predict-cp-only");
});

test("labels cumulative candy, and gives no CP for a level below the Pokémon's", async ({
  page,
}) => {
  await page.goto("/?species=pidgey&cp=778");
  const row = await openEvolution(page, "Pidgeot");
  await expect(row).toContainText("62 candy in total, for 2 evolutions");
  await expect(row).toContainText("Already at level 40 or above");
  await expect(row).not.toContainText("At level 40");
});

test("shows league cut-offs without a CP, and predicts from IVs alone", async ({ page }) => {
  await page.goto("/?species=eevee&league=little");
  await expect(page.getByRole("row", { name: "Vaporeon 156 170" })).toBeVisible();
  await expectPresentable(page, "predict-cutoffs");
  await page.getByLabel("League").selectOption("Master League");
  await expect(page.getByText("This league has no CP limit.")).toBeVisible();
  await page.goto("/?species=eevee&attack_iv=2&defense_iv=14&stamina_iv=13");
  await expect(findEvolution(page, "Umbreon")).toContainText(/May fit\s· Rank 290 of 4,096/);
  await expect(await openEvolution(page, "Umbreon")).toContainText("Add the CP or the level");
});

test("lists a final form with its Mega forms", async ({ page }) => {
  await page.goto("/?species=charizard&cp=1400");
  await expect(findEvolution(page, "Charizard")).toContainText(/As it is.*Fits.*1400/);
  await expect(findEvolution(page, "Charizard (Mega Y)")).toContainText("200 Mega Energy");
});

test("purifies a shadow Pokémon with a switch", async ({ page }) => {
  await page.goto("/?species=charmander&cp=300&shadow=true");
  await expect(findEvolution(page, "Charmeleon")).toContainText("25 candy");
  await expect(findEvolution(page, "Charizard (Mega X)")).toHaveCount(0);
  await page.getByRole("switch", { name: "Purify it first" }).check();
  await expect(findEvolution(page, "Charmeleon")).toContainText(/22 candy.*1016–1180/);
  await expect(findEvolution(page, "Charizard (Mega X)")).toBeVisible();
  await expect(page.getByRole("switch")).toHaveAccessibleName(/3000 stardust\s· 3 candy/);
  await expectPresentable(page, "predict-purified");
  await pressButton(page, "Clear Shadow");
  await expect(findEvolution(page, "Charmeleon")).toContainText("25 candy");
  await expect(page.getByRole("switch")).toHaveCount(0);
});

test("offers to purify a Pokémon with Shadow in its name", async ({ page }) => {
  await page.goto("/?cp=200");
  await findSpeciesField(page).fill("Shadow Zubat");
  await page.keyboard.press("Enter");
  await expect(findEvolution(page, "Golbat")).toContainText("25 candy");
  await page.getByRole("switch", { name: "Purify it first" }).check();
  await expect(findEvolution(page, "Golbat")).toContainText("22 candy");
});

test("asks for an open form, after the range over all forms", async ({ page }) => {
  await page.goto("/?species=pumpkaboo&cp=700");
  await expect(page.locator("#prediction .notice")).toContainText("CP 1318–1578");
  await expectPresentable(page, "predict-open-form");
  await pressButton(page, "Pumpkaboo (Small)");
  await expect(page.locator(".evolution")).toHaveCount(2);
  await expect(findEvolution(page, "Gourgeist (Small)")).toContainText("1318–1390");
  await page.goto("/?species=burmy&cp=250");
  await pressButton(page, "Burmy (Trash)");
  await expect(findEvolution(page, "Wormadam (Plant)")).toHaveCount(0);
  await expect(findEvolution(page, "Wormadam (Trash)")).toContainText("817–989");
});

test("offers the CP that the level and IVs imply", async ({ page }) => {
  await page.goto("/?species=pidgey&cp=388&level=20&attack_iv=15&defense_iv=15&stamina_iv=14");
  await expect(page.getByRole("alert")).toContainText(/has CP 387\./);
  await openSection(page, "Add details");
  await expect(page.getByLabel("Level", { exact: true })).toHaveAccessibleDescription(/387/);
  await expectPresentable(page, "predict-implied-cp");
  await pressButton(page, "Use CP 387");
  await expect(page.locator("#prediction")).toContainText("IVs 15/15/14");
});

test("replaces no misspelt or ambiguous name", async ({ page }) => {
  await page.goto("/?cp=300");
  const cases = { Zoobat: "Woobat", Swabloo: "Swablu", Nidoran: "Nidoran♂" };
  for (const [text, suggestion] of Object.entries(cases)) {
    await findSpeciesField(page).fill(text);
    await expect(page.getByRole("option", { name: suggestion }).first()).toBeVisible();
    await page.keyboard.press("Tab");
    await expect(page.getByRole("alert").getByRole("button", { name: suggestion })).toBeVisible();
    await expect(findSpeciesField(page)).toHaveValue(text);
  }
  await findSpeciesField(page).fill("Zoobat");
  await expect(page.getByRole("option", { name: /^Zubat/ })).toBeVisible();
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await expect(findSpeciesField(page)).toHaveValue("Zubat");
});

test("clears the details for a second Pokémon of the same species", async ({ page }) => {
  await page.goto("/?species=pidgey&cp=388&hp=80");
  await expect(findEvolution(page, "Pidgeotto")).toBeVisible();
  await enterPokemon(page, "Pidgey", "210");
  await expect(page).toHaveURL("/?species=pidgey&cp=210");
});

test("shows active inputs beside the result, and clears them with the species", async ({
  page,
}) => {
  await page.goto("/?species=pidgey&cp=388");
  await openSection(page, "Add details");
  await page.getByLabel("Purified").check();
  await expect(findEvolution(page, "Pidgeotto")).toContainText("10 candy");
  await expectPresentable(page, "predict-details");
  await openSection(page, "Add details");
  await expect(page.getByRole("button", { name: "Clear Purified" })).toBeVisible();

  await enterPokemon(page, "Magikarp", "150");
  await expect(findEvolution(page, "Gyarados")).toContainText("400 candy");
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
  await species.fill("pidge");
  await page.getByRole("option", { name: /^Pidgeotto/ }).click();
  await expect(species).toHaveValue("Pidgeotto");
});

test("takes the typed name while its search is pending", async ({ page }) => {
  await page.goto("/?cp=388");
  await findSpeciesField(page).fill("pid");
  await expect(page.getByRole("option", { name: /^Pidgey/ })).toBeVisible();
  await page.route("/species?*", () => {});
  await findSpeciesField(page).fill("pidgeotto");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { name: "Pidgeotto, CP 388" })).toBeVisible();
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
  await expect(findEvolution(page, "Pidgeotto")).toBeVisible();
});

test("offers the input, form or model under which a rejected Pokémon matches", async ({ page }) => {
  await page.goto("/?species=machop&cp=767&hp=114&stardust=2500");
  await pressButton(page, "It is my Best Buddy");
  await expect(findEvolution(page, "Machoke")).toContainText("1218");

  await page.goto("/?species=vulpix&cp=1150");
  await expect(page.getByRole("alert")).toBeVisible();
  await expectPresentable(page, "predict-impossible-cp");

  await page.goto("/?species=chikorita&cp=300&model=game-2016");
  await expect(page.getByRole("alert")).toContainText("Chikorita was not in the game");
  await expectPresentable(page, "predict-not-in-model");
  await pressButton(page.getByRole("alert"), "Use default model");
  await expect(findEvolution(page, "Bayleef")).toBeVisible();
});

test("keeps a Purified typed beside the name in the address", async ({ page }) => {
  await page.goto("/?cp=388");
  await findSpeciesField(page).fill("Purified Zubat");
  await page.keyboard.press("Enter");
  await expect(findEvolution(page, "Golbat")).toContainText("22 candy");
  await page.reload();
  await expect(findEvolution(page, "Golbat")).toContainText("22 candy");
});

test("renders markup in the address as text", async ({ page }) => {
  await page.goto(`/?cp=10&species=${encodeURIComponent("<img src=x>")}`);
  await expect(page.getByRole("alert")).toContainText("<img src=x>");
});
