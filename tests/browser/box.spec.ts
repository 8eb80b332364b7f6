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
import { headers, openSignedIn } from "./operator.ts";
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

async function openPlan(page: Page, text: string, goal: string): Promise<void> {
  await selectBox(page, text);
  await page.getByRole("radio", { name: "Plan" }).check();
  await page.getByLabel("Goal").selectOption(goal);
}

function findRows(page: Page) {
  return page.locator("#ranking > li > .evolution > details > summary");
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
    /Eevee\s612\s→ Espeon.*Level 20\s· IVs 15\/15\/15.*1811/,
    /Eevee\s539\s→ Espeon.*Shadow\s· Level 20\s· IVs 2\/14\/13/,
  ]);
  await expect(findRows(page).first()).toBeInViewport({ ratio: 1 });
  await eevees.first().click();
  const branches = page.locator("#ranking .evolutions > *");
  await expect(branches).toHaveCount(8);
  await expect(page.locator("#row-2")).toContainText("Row 3");
  await expect(branches.filter({ hasText: "Umbreon" })).toContainText("1221");
  await expectPresentable(page, "box-ranking");
});

test("filters apply to the evolution that matched", async ({ page }) => {
  await selectBox(page, BOX);
  await page.getByRole("textbox", { name: "Name" }).fill("umbreon");
  await expect(findRows(page)).toHaveText([/Umbreon.*1221/, /Umbreon.*1101/]);
  await page.getByLabel("Minimum CP after").fill("1,200");
  await expect(findRows(page)).toHaveText([/Umbreon.*1221/]);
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
    /Pidgey 9999Row 11.*CP 10 to 778/,
  ]);
  await expectPresentable(page, "box-failures");
});

test("sorts without another upload, and downloads what is on screen", async ({ page }) => {
  const uploads = recordRequests(page, "/predict/batch");
  await selectBox(page, BOX);
  await expect(findRows(page).first()).toContainText("Gyarados");
  await page.getByLabel("Sort by").selectOption("CP per candy");
  await expect(findRows(page).nth(-2)).toContainText("Gyarados");
  await page.getByLabel("Minimum CP after").fill("901");
  await expect(findRows(page).filter({ hasText: "Pidgeot" })).toHaveCount(0);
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
  await expect(findRows(page)).toHaveText([/Eevee\s539.*Fits.*Rank 290/, /Eevee\s612/]);
  await findRows(page).first().click();
  await expect(page.locator("#row-2")).toContainText(/47,000 stardust\s· 67 candy/);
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
  await expect(page.getByText("Too weak")).toBeHidden();
  await page.getByLabel(/^League/).selectOption("Ultra League");
  await expect(findRows(page)).toHaveText([/Eevee(?!.*Too weak)/, /Caterpie.*Too weak.*Rank 1\s/]);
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
  await expect(page.locator("#steps-eevee > li")).toHaveText([
    /^(?!.*second scan)/,
    /second scan of row 3/,
  ]);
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

test("maps a column whose header is blank or repeated", async ({ page }) => {
  await selectBox(page, "Name,x,x\nPidgey,100,388\n");
  await pressButton(page, "Check columns");
  await page.getByRole("combobox", { name: /^#3 x/ }).selectOption("CP now");
  await expect(findRows(page)).toHaveText([/Pidgey\s388/]);
});

test("names each column of a scanner's export in words", async ({ page }) => {
  await selectBox(
    page,
    "Name,CP,Shadow/Purified,ShadowForm,Ancestor?,Unique?,possibleLevels,ØATT IV,ØDEF IV,ØHP IV\nEevee,612\n",
  );
  await openSection(page, "Columns");
  await expect(page.locator(".columns > li")).toHaveCount(10);
  const labels = await page.locator(".columns option").allTextContents();
  expect(labels.filter((label) => /_|^[a-z]/.test(label))).toEqual([]);
});

test("a training's suggestion includes the optional species column", async ({ page }) => {
  const [header = [], ...rows] = simulateCsv(200)
    .trimEnd()
    .split("\n")
    .map((line) => line.split(","));
  const indices = ["species", "cp", "cp_new"].map((name) => header.indexOf(name));
  const lines = rows.map((cells) => indices.map((index) => cells[index]).join());
  const file = createCsvFile("evolutions.csv", ["Viech,Vorher,Nachher", ...lines].join("\n"));
  await openSignedIn(page);
  await page.locator("#train-file").setInputFiles(file);
  await pressButton(page, "Train");
  await pressButton(page, /^Read .*“Viech” as Pokémon/);
  const response = page.waitForResponse(/\/train\?/);
  await pressButton(page, "Train");
  const { headers } = await (await response).json();
  expect(headers).toMatchObject({ species: "Viech", cp: "Vorher", cp_new: "Nachher" });
});

test("shows nothing of the old box when another file fails", async ({ page }) => {
  await selectBox(page, BOX);
  await expect(page.getByText("2 rows have no result")).toBeVisible();
  await page.locator("#box-file").setInputFiles(createCsvFile("other.csv", "a,b\n1,2\n"));
  await expect(page.getByRole("alert")).toContainText("no column");
  await expect(page.getByText("2 rows have no result")).toBeHidden();
  await expect(findRows(page)).toHaveCount(0);
  await pressButton(page, "Remove");
  await expect(page.getByText("stays on this device")).toBeVisible();
  await page.reload();
  await expect(page.getByText("stays on this device")).toBeVisible();
});

test("shows the sort value, and sorts an evolution without a candy cost last", async ({ page }) => {
  await selectBox(
    page,
    "Name,CP,Level,Atk IV,Def IV,Sta IV\nGimmighoul,300\nEevee,612,20,15,15,15\n",
  );
  const values = page.locator("#ranking .evolution-value > strong");
  await page.getByLabel("Sort by").selectOption("CP per candy");
  await expect(findRows(page)).toHaveText([/Espeon/, /Gholdengo.*Gimmighoul Coin/]);
  await expect(values).toHaveText(["48", "–"]);
  await page.getByLabel("Sort by").selectOption("CP gained");
  await expect(values.first()).toHaveText("+1199");
});

test("ranks and finds a final form", async ({ page }) => {
  await selectBox(page, BOX);
  await page.getByRole("textbox", { name: "Name" }).fill("pidgeot");
  await expect(findRows(page)).toHaveText([/^Pidgeot\s900Level/]);
});

test("a step with several branches shows their range, and what selects one", async ({ page }) => {
  await openPlan(page, "Name,CP\nEevee,612\nWurmple,300\nTyrogue,200\n", "Most evolutions");
  for (const name of ["Eevee", "Wurmple", "Tyrogue"])
    await page.getByLabel(`${name} Candy`).fill("25");
  const range = /^\d+–\d+$/;
  await expect(page.locator(".step .evolution-value > strong")).toHaveText([range, range, range]);
  await expect(page.locator("#steps-wurmple")).toContainText("at random");
  await expect(page.locator("#steps-hitmonlee")).toContainText("highest IV decides");
  await page.locator("#steps-eevee summary").click();
  await expect(page.locator("#steps-eevee .evolutions > *")).toHaveCount(3);
  await expectPresentable(page, "box-plan-branches");
});

test("gzips the file, and a candy edit sends only the rows of its family", async ({ page }) => {
  await page.addInitScript(() => {
    const { append } = FormData.prototype;
    const uploads: Blob[] = [];
    Object.assign(window, { uploads });
    FormData.prototype.append = function (name: string, part: string | Blob) {
      if (part instanceof Blob) uploads.push(part);
      append.call(this, name, part as Blob);
    };
  });
  const text = "Name,CP\nEevee,612\nPidgey,388\n";
  await openPlan(page, text, "Strongest first");
  await page.getByLabel("Eevee Candy").fill("25");
  await expect(page.locator(".step")).toHaveCount(1);
  await page.getByLabel("Pidgey Candy").fill("12");
  await expect(page.locator(".step")).toHaveCount(2);
  const uploads = await page.evaluate(() =>
    Promise.all(
      Reflect.get(window, "uploads").map((blob: Blob) =>
        new Response(blob.stream().pipeThrough(new DecompressionStream("gzip"))).text(),
      ),
    ),
  );
  const [file, ...plans] = uploads as string[];
  expect(file).toBe(text);
  expect(plans.map((plan) => JSON.parse(plan))).toMatchObject([[{ cp: 612 }], [{ cp: 388 }]]);
});

test("shows a failed candy edit at its field", async ({ page }) => {
  await openPlan(page, simulateCsv(300), "Strongest first");
  await page.route(/\/plan$/, (route) => route.abort());
  await page.locator(".family input").last().fill("50");
  await expect(page.locator(".family").last().getByRole("alert")).toBeVisible();
  await page.unrouteAll();
  await pressButton(page, "Try again");
  await expect(page.locator(".family").last()).toContainText("candy");
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("skips a step, marks one as done, and undoes both", async ({ page }) => {
  await openPlan(page, "Name,CP\nPidgey,388\nPidgey,300\nPidgey,210\n", "Strongest first");
  const [candy, steps] = [page.getByLabel("Pidgey Candy"), page.locator(".step")];
  await candy.fill("70");
  await expect(page.locator(".search code")).toHaveText("16&cp388");
  await pressButton(page, "Skip");
  await expect(steps).toHaveText([/Pidgey\s300\s→ Pidgeot/]);
  await pressButton(page, "Done");
  await expect(candy).toHaveValue("10");
  await page.reload();
  await expect(page.locator(".mark")).toHaveText([/Skipped: Pidgey\s388/, /Done: Pidgey\s300/]);
  await pressButton(page.locator(".mark").last(), "Undo");
  await expect(candy).toHaveValue("70");
  await pressButton(page, "Undo");
  await expect(steps).toHaveText([/Pidgey\s388/]);
});

test("copies a family's search text", async ({ page, context, browserName }) => {
  test.skip(browserName === "firefox", "WebDriver BiDi cannot grant clipboard access");
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await openPlan(page, "Name,CP\nPidgey,388\n", "Strongest first");
  await page.getByLabel("Pidgey Candy").fill("12");
  await pressButton(page, "Copy search text");
  await expect(page.getByRole("button", { name: "Copied" })).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe("16&cp388");
});

test("families share the stardust of a league plan", async ({ page }) => {
  const text = "Name,CP,Atk IV,Def IV,Sta IV\nTinkatink,285,0,14,9\nUmbreon,1101,2,14,13\n";
  await openPlan(page, text, "Great League");
  await page.getByLabel("Tinkatink Candy").fill("300");
  await page.getByLabel("Eevee Candy").fill("42");
  const steps = page.locator(".step");
  await expect(steps).toHaveCount(2);
  await page.getByLabel("Stardust to spend").fill("100000");
  await expect(steps).toHaveText([/Tinkaton.*Rank 2 of.*63,600 stardust/]);
  await expect(page.getByText("36,400 stardust left")).toBeVisible();
  await expectPresentable(page, "box-plan-league");
  await page.getByLabel("Tinkatink Candy").fill("0");
  await expect(steps).toHaveText([/Umbreon.*Rank 290 of.*47,000 stardust/]);
  await pressButton(page, "Done");
  await expect(page.getByLabel("Stardust to spend")).toHaveValue("53000");
  await expect(page.getByLabel("Eevee Candy")).toHaveValue("0");
});

test("flags a league step whose species is already done", async ({ page }) => {
  const text = "Name,CP,Atk IV,Def IV,Sta IV\nUmbreon,1101,2,14,13\nUmbreon,1221,15,15,15\n";
  await openPlan(page, text, "Great League");
  await page.getByLabel("Eevee Candy").fill("300");
  const steps = page.locator(".step");
  await expect(steps).toHaveText([/^(?!.*already).*Umbreon\s1101/s]);
  await pressButton(page, "Done");
  await expect(steps).toHaveText([/Umbreon\s1221.*already marked another Umbreon as done/s]);
  await pressButton(page, "Undo");
  await expect(steps).toHaveText([/^(?!.*already).*Umbreon\s1101/s]);
});

test("ranks a final form when the default model is a regression", async ({ page, request }) => {
  const data = `species,cp,cp_new\n${[100, 200, 300, 400].map((cp) => `pidgey,${cp},${cp * 2}\n`).join("")}`;
  const url = "/train?preset=proportional&activate=true";
  await expect(await request.post(url, { headers, data })).toBeOK();
  await selectBox(page, "Name,CP\nPidgey,388\nPidgeot,900\nPidgeot,abc\n");
  await expect(findRows(page)).toHaveText([/^Pidgeot\s900/, /Pidgey\s388\s→ Pidgeotto.*776/]);
  await expect(page.getByText("1 row has no result")).toBeVisible();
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

test("reads the selected sheet of a workbook, also after a reload", async ({ page }) => {
  await page.goto("/#box");
  await page.locator("#box-file").setInputFiles(`${import.meta.dirname}/two-sheets.xlsx`);
  await expect(findRows(page)).toHaveText([/Eevee/]);
  await openSection(page, "Sheet and columns");
  await page.getByRole("combobox", { name: "Sheet" }).selectOption("Trades");
  await expect(findRows(page)).toHaveText([/Pidgey/]);
  await page.reload();
  await expect(findRows(page)).toHaveText([/Pidgey/]);
});
