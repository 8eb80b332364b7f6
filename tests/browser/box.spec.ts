import { expect, type Page } from "@playwright/test";
import { dragFile } from "./drag.ts";
import {
  createCsvFile,
  downloadFile,
  expectPresentable,
  openSection,
  pressButton,
  recordRequests,
  test,
} from "./fixtures.ts";
import { simulateCsv } from "./service.ts";

const BOX = `Name,CP,Atk IV,Def IV,Sta IV,Shadow
Magikarp,150,,,,
Eevee,612,15,15,15,
Eevee,539,2,14,13,1
Pidgeot,900,,,,

<b>Eevee</b>?!x,612,,,,
Nidoran♀,466,15,15,15,
Flabébé,607,15,15,15,
Mime Jr.,500,,,,
Pidgey,9999,,,,
`;

async function selectBox(page: Page, text: string): Promise<void> {
  await page.goto("/#box");
  await page.locator("#box-file").setInputFiles(createCsvFile("mine.csv", text));
}

function findRows(page: Page) {
  return page.locator("#ranking summary");
}

test("a row names a real evolution and its identity, and opens to all branches", async ({
  page,
}) => {
  await page.goto("/#box");
  await expect(page.getByText("Choose or drop your export")).toBeVisible();
  await expectPresentable(page, "box-empty");
  await selectBox(page, BOX);
  const eevees = findRows(page).filter({ hasText: "Eevee" });
  await expect(eevees).toHaveText([
    /Eevee\s612\s→ Espeon1811.*Level 20\s· IVs 15\/15\/15.*Row 3/,
    /Eevee\s539\s→ Espeon.*Shadow\s· Level 20\s· IVs 2\/14\/13.*Row 4/,
  ]);
  await eevees.first().click();
  await expect(page.locator(".branches > li")).toHaveCount(8);
  await expect(page.locator(".branches > li").last()).toContainText("Umbreon1221");
  await expectPresentable(page, "box-ranking");
});

test("filters apply to the evolution that matched", async ({ page }) => {
  await selectBox(page, BOX);
  await page.getByRole("textbox", { name: "Name" }).fill("umbreon");
  await expect(findRows(page)).toHaveText([/Umbreon1221/, /Umbreon1101/]);
  await page.getByLabel("Minimum CP after").fill("1,200");
  await expect(findRows(page)).toHaveText([/Umbreon1221/]);
  await page.getByLabel("Minimum CP after").fill("2,500");
  await expect(findRows(page)).toHaveCount(0);
  await expectPresentable(page, "box-no-match");
  await pressButton(page, "Clear filters");
  await page.getByRole("textbox", { name: "Name" }).fill("mr mime");
  await expect(findRows(page)).toHaveText([/Mime Jr\..*Mr\. Mime/]);
  await page.getByRole("textbox", { name: "Name" }).fill("flabebe");
  await expect(findRows(page)).toHaveText([/Flabébé/]);
  await page.getByLabel("Minimum CP after").fill("lots");
  await expect(page.getByLabel("Minimum CP after")).toHaveAccessibleDescription(/number/);
});

test("lists rows without a result by name, reason and spreadsheet row", async ({ page }) => {
  await selectBox(page, BOX);
  await openSection(page, "2 rows have no result");
  await expect(page.locator("#failure-rows > li")).toHaveText([
    /<b>Eevee<\/b>\?!x 612Row 7No Pokémon is named/,
    /Pidgey 9999Row 11.*from 10 to/,
  ]);
  await openSection(page, "1 Pokémon does not evolve");
  await expect(page.locator("#final-form-rows > li")).toHaveText([/Pidgeot 900Row 5/]);
  await expectPresentable(page, "box-failures");
});

test("sorts without another upload, and downloads what is on screen", async ({ page }) => {
  const uploads = recordRequests(page, "/predict/batch");
  await selectBox(page, BOX);
  await expect(findRows(page).first()).toContainText("Gyarados");
  await page.getByLabel("Sort by").selectOption("CP per candy");
  await expect(findRows(page).last()).toContainText("Gyarados");
  await page.getByLabel("Minimum CP after").fill("740");
  await expect(findRows(page)).toHaveCount(6);
  const titles = await page.locator("#ranking .row-title").allTextContents();

  const { name, text } = await downloadFile(page, "Download CSV");
  expect(name).toBe("mine-ranked.csv");
  expect(text).toMatch(/^\uFEFFRow,Pokémon,CP now,Evolves into,CP after,/);
  expect(text).toContain("\r\n8,Nidoran♀,466,");
  const rows = text
    .trimEnd()
    .split("\r\n")
    .slice(1)
    .map((line) => line.split(","));
  expect(rows.map(([, name, cp, evolution]) => `${name}\u00a0${cp}\u00a0→ ${evolution}`)).toEqual(
    titles,
  );
  expect(uploads).toHaveLength(1);
});

test("writes a formula in a downloaded cell as text", async ({ page }) => {
  await page.goto("/");
  const text = await page.evaluate(async (url) => {
    const { encodeCsv } = await import(url);
    return encodeCsv([["=1+1", " @x", -2.5, 'a,"b"']]).text();
  }, "/assets/core/files.js");
  expect(text).toBe(`'=1+1,' @x,-2.5,"a,""b"""\r\n`);
});

test("ranks the box for a league", async ({ page }) => {
  await selectBox(page, "Name,CP,Atk IV,Def IV,Sta IV\nEevee,612,15,15,15\nEevee,539,2,14,13\n");
  await page.getByRole("textbox", { name: "Name" }).fill("umbreon");
  await page.getByLabel("League").selectOption("Great League");
  await expect(findRows(page)).toHaveText([/Eevee\s539.*Rank 290.*47,000 stardust/, /Eevee\s612/]);
  await expectPresentable(page, "box-league");
  expect((await downloadFile(page, "Download CSV")).text).toContain(",290,");
});

test("sorts an evolution far below the league's cap last, and labels it", async ({ page }) => {
  // 15/15/15 is rank 1 for an evolution that never reaches the cap, such as Metapod.
  await selectBox(
    page,
    "Name,CP,Atk IV,Def IV,Sta IV\nCaterpie,249,15,15,15\nEevee,612,15,15,15\n",
  );
  await page.getByLabel("League").selectOption("Great League");
  await expect(findRows(page)).toHaveText([/Caterpie.*→ Butterfree.*Rank/, /Eevee.*Rank/]);
  await expect(page.getByText("far below")).toBeHidden();
  await page.getByLabel(/^League/).selectOption("Ultra League");
  await expect(findRows(page)).toHaveText([
    /Eevee(?!.*far below)/,
    /Caterpie.*Rank 1\s.*far below the 2500 CP limit/,
  ]);
  await expectPresentable(page, "box-below-cap");
});

test("plans a family's candy, and remembers the stock", async ({ page }) => {
  await selectBox(page, `Name,CP\nEevee,612\n${"Pidgey,388\n".repeat(6)}`);
  await page.getByRole("radio", { name: "Plan" }).check();
  await page.getByLabel("Goal").selectOption("Most evolutions");
  await page.getByLabel("Pidgey Candy").fill("23");
  const steps = page.locator("#steps-pidgey > li");
  await expect(steps).toHaveText([/Pidgey\s388\s→ Pidgeotto.*12 candy/, /Pidgeotto/]);
  await expect(page.locator(".plan-total")).toContainText(/1 candy left.*11 more candy/);
  await page.getByLabel("Eevee Candy").fill("many");
  await expect(page.getByLabel("Eevee Candy")).toHaveAccessibleDescription(/whole number/);
  await page.getByLabel("Eevee Candy").fill("30");
  await expect(page.locator("#steps-eevee > li")).toHaveCount(1);
  await expectPresentable(page, "box-plan");

  await page.goto("/?tab=plan&goal=strongest#box");
  await expect(page.getByLabel("Pidgey Candy")).toHaveValue("23");
  await expect(steps).toHaveCount(2);
});

test("flags a duplicate in a plan, and a row that needs its gender", async ({ page }) => {
  await selectBox(page, "Name,CP,HP\nCombee,200,\nEevee,612,96\nEevee,612,96\n");
  await page.getByRole("radio", { name: "Plan" }).check();
  await page.getByLabel("Combee Candy").fill("50");
  await expect(page.locator("#errors-combee > li")).toHaveText([/2.*depends on the gender/]);
  await page.getByLabel("Eevee Candy").fill("50");
  await expect(page.locator("#steps-eevee > li")).toHaveText([/^(?!.*second scan)/, /second scan/]);
  await expectPresentable(page, "box-plan-errors");
});

test("maps and switches off columns", async ({ page }) => {
  await selectBox(page, "Datum,Art,CP,Stardust\n1.1.,Taubsi,388,120000\n2.1.,Evoli,612,120000\n");
  await expect(page.getByRole("alert")).toContainText("no column for Pokémon");
  await expectPresentable(page, "box-missing-column");
  await pressButton(page, "Read “Art” as Pokémon");

  await openSection(page, "2 rows have no result");
  await pressButton(page, "Check columns");
  await expect(page.getByRole("combobox", { name: /^Art Taubsi\s· Evoli/ })).toHaveValue("species");
  await expectPresentable(page, "box-columns");
  await page.getByRole("combobox", { name: /^Stardust 120000/ }).selectOption("Not used");
  await expect(findRows(page)).toHaveCount(2);
  await page.reload();
  await expect(findRows(page)).toHaveCount(2);
});

test("keeps the box when another file fails, and forgets it on Remove", async ({ page }) => {
  await selectBox(page, BOX);
  await expect(findRows(page)).toHaveCount(6);
  await page.locator("#box-file").setInputFiles(createCsvFile("other.csv", "a,b\n1,2\n"));
  await expect(page.getByRole("alert")).toContainText("no column");
  await expect(findRows(page)).toHaveCount(6);
  await pressButton(page, "Remove");
  await expect(findRows(page)).toHaveCount(0);
  await page.reload();
  await expect(page.getByText("stays on this device")).toBeVisible();
});

test("renders a large box one page at a time", async ({ page }) => {
  await selectBox(page, simulateCsv(3000));
  await expect(page.getByRole("status")).toHaveText("3000 of 3000 Pokémon");
  await expect(findRows(page)).toHaveCount(50);
  await pressButton(page, /^Show more/);
  await expect(findRows(page)).toHaveCount(100);
});

test("accepts a dropped file, also as a replacement", async ({ page }) => {
  await page.goto("/#box");
  await dragFile(page.locator("#box-file"), createCsvFile("first.csv", "Name,CP\nEevee,612\n"));
  await expect(findRows(page)).toHaveText([/Eevee/]);
  await dragFile(page.locator("#box-file"), createCsvFile("second.csv", "Name,CP\nPidgey,388\n"));
  await expect(findRows(page)).toHaveText([/Pidgey/]);
});
