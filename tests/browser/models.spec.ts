import { readFileSync } from "node:fs";
import { utimes, writeFile } from "node:fs/promises";
import { type APIRequestContext, expect, type Page } from "@playwright/test";
import { dragFile } from "./drag.ts";
import {
  createCsvFile,
  downloadFile,
  expectPresentable,
  findEvolution,
  openSection,
  openView,
  pressButton,
  recordRequests,
  test,
} from "./fixtures.ts";
import { headers, openSignedIn, submitToken } from "./operator.ts";
import { OBSERVE_TOKEN, simulateCsv, TOKEN, TRAIN_TOKEN } from "./service.ts";

const SAMPLE = readFileSync(new URL("../../data/simulated-sample.csv", import.meta.url), "utf8");

/** Returns the sample with the cells at `[line, column index]` replaced. */
function editSample(edits: [line: number, columnIndex: number, text: string][]): string {
  const rows = SAMPLE.split("\n").map((line) => line.split(","));
  for (const [line, columnIndex, text] of edits) rows[line - 1]?.splice(columnIndex, 1, text);
  return rows.join("\n");
}

async function trainModel(request: APIRequestContext, query: string): Promise<string> {
  const response = await request.post(`/train?${query}`, { headers, data: SAMPLE });
  await expect(response).toBeOK();
  return (await response.json()).id;
}

async function resolveReference(request: APIRequestContext, reference: string): Promise<string> {
  return (await (await request.get(`/models/${reference}`, { headers })).json()).id;
}

function selectFile(page: Page, id: string, text: string): Promise<void> {
  return page.locator(`#${id}`).setInputFiles(createCsvFile(`${id}.csv`, text));
}

function findTitle(page: Page) {
  return page.getByRole("heading", { level: 1 });
}

test("a double tap trains one model, which is listed beside the formula", async ({ page }) => {
  const trainings = recordRequests(page, "/train");
  await page.goto("/#models");
  await pressButton(page, "Try a simulated sample");
  await expect(page.getByText("simulated-sample.csv")).toBeVisible();
  await page.getByLabel("Name (optional)").fill("<i>best");
  await page.getByRole("button", { name: "Sign in" }).press("Enter");
  await submitToken(page, "wrong");
  await expect(page.getByRole("dialog")).toContainText("token was not accepted");
  await expectPresentable(page, "models-sign-in");
  await submitToken(page);
  await page.getByRole("button", { name: "Train", exact: true }).dblclick({ delay: 100 });

  await expect(findTitle(page)).toHaveText("<i>best");
  await expect(page.locator(".plots img").first()).toBeVisible();
  await expectPresentable(page, "models-detail");
  await page.goBack();
  const entries = page.locator("#model-list > li");
  await expect(entries).toHaveCount(3);
  await expect(entries.filter({ hasText: "best" })).toHaveText(
    /simulated-sample\.csv\s· \d+ rows\s· \w+ \d+, \d{4}.*This fit±[\d.]+Game formula±[\d.]+.*same \d+ rows/,
  );
  await expectPresentable(page, "models-list");
  expect(trainings).toHaveLength(1);
  expect(page.url()).not.toContain(TOKEN);
});

test("lists all bad cells at once, and dropped typos, by line", async ({ page }) => {
  await openSignedIn(page);
  await selectFile(
    page,
    "train-file",
    editSample([
      [5, 1, "12x"],
      [9, 5, "?!"],
      [30, 1, "abc"],
    ]),
  );
  await pressButton(page, "Train");
  await expect(page.locator("#cell-errors > li")).toHaveText([
    /Row 5.*12x/,
    /Row 9.*\?!/,
    /Row 30.*abc/,
  ]);
  await expectPresentable(page, "models-bad-cells");

  await selectFile(
    page,
    "train-file",
    editSample([
      [48, 5, "9940"],
      [64, 1, "7810"],
    ]),
  );
  await pressButton(page, "Train");
  await expect(page.getByText("2 dropped as typos")).toBeVisible();
  await expect(page.locator("#training-warnings")).toContainText(/Row 48.*Row 64/);
  await expectPresentable(page, "models-typos");
});

test("keeps the column mapping when the preset changes", async ({ page }) => {
  await openSignedIn(page);
  await selectFile(page, "train-file", editSample([[1, 5, "Outcome x"]]));
  await openSection(page, "Columns");
  const column = page.getByRole("combobox", { name: /^Outcome x 454/ });
  await column.selectOption("CP after");
  await page.getByLabel("Preset").selectOption("species");
  await expect(column).toHaveValue("cp_new");
  await expectPresentable(page, "models-columns");
  await pressButton(page, "Train");
  await expect(page.getByText("Line per species")).toBeVisible();
  await expect(page).toHaveURL(/open=/);
});

test("trains on the new rows of a file that was edited after it was chosen", async ({
  page,
  browserName,
}, info) => {
  const path = info.outputPath("log.csv");
  await writeFile(path, SAMPLE);
  await openSignedIn(page);
  await page.locator("#train-file").setInputFiles(path);
  await openSection(page, "Columns");
  await expect(page.getByRole("combobox", { name: /^cp_new/ })).toBeVisible();
  await writeFile(path, `${SAMPLE}pidgey,243,65,1.78,0.28,454\n`);
  await utimes(path, 0, Date.now() / 1000 + 60);
  await pressButton(page, "Train");
  // Firefox reads the edited file; Chromium denies access until it is chosen again.
  if (browserName === "chromium") {
    await expect(page.getByRole("alert")).toContainText("“log.csv” has changed");
    await expectPresentable(page, "models-file-changed");
    await page.locator("#train-file").setInputFiles(path);
    await pressButton(page, "Train");
  }
  await expect(page.getByText("121 used")).toBeVisible();
});

test("counts the rows of a test file, which can be removed", async ({ page }) => {
  await openSignedIn(page, "/?preset=species#models");
  await selectFile(page, "train-file", SAMPLE);
  await selectFile(page, "test-file", "a,b\n1,2\n");
  await pressButton(page, "Train");
  await expect(page.getByRole("alert")).toContainText("test file");
  await pressButton(page, "Remove test file");
  await expect(page.getByText("test-file.csv")).toBeHidden();

  await selectFile(
    page,
    "test-file",
    "species,cp,cp_new\npidgey,243,454\nbagon,500,900\npidgey,300,\n",
  );
  await pressButton(page, "Train");
  await expect(page.getByText("1 of 3 rows counted")).toBeVisible();
});

test("trains an edited spec, and asks for its inputs", async ({ page }) => {
  await page.goto("/#models");
  await selectFile(page, "train-file", SAMPLE);
  await openSection(page, "Advanced");
  await page.getByLabel("Spec, as JSON").fill('{"sharde": {}}');
  await pressButton(page, "Train");
  await submitToken(page);
  await expect(page.getByRole("alert")).toContainText("sharde");
  await expect(page.getByRole("button", { name: "Edit the spec" })).toBeVisible();

  const spec = { shared: { cp: 1, weight: 1 }, solver: { method: "adagrad", iterations: 50 } };
  await page.getByLabel("Spec, as JSON").fill(JSON.stringify(spec));
  await pressButton(page, "Train");
  await expect(page.getByRole("img", { name: /descent/ })).toBeVisible();
  await pressButton(page, "Try it");
  await page.getByLabel("Weight").fill("2");
  await page.getByLabel("CP now").fill("300");
  await expect(page.locator(".estimate")).toContainText(/\d+/);
  await expectPresentable(page, "predict-ungrouped-fit");
});

test("names a tried model and its ignored inputs, until it is left", async ({ page, request }) => {
  const id = await trainModel(request, "preset=species&name=lines");
  await page.goto(`/?species=pidgey&cp=388&stars=3&open=${id}#models`);
  await pressButton(page, "Try it");
  await expect(page.locator(".model-notice")).toContainText(/Model: lines.*Ignored: Stars/);
  await expectPresentable(page, "predict-fit");
  await openView(page, "Box");
  await selectFile(page, "box-file", "Name,CP,HP\nPidgey,388,80\n");
  await expect(page.locator(".model-notice")).toContainText(/Model: lines.*Ignored: HP/);
  await pressButton(page, "Use default model");
  await expect(page).not.toHaveURL(/model=/);
  await expect(page.locator(".model-notice")).toBeHidden();

  await page.goto(`/?model=${id}`);
  await openView(page, "Models");
  await expect(page).not.toHaveURL(/model=/);
});

test("words the rejections of a fit, and offers another model", async ({ page, request }) => {
  const data = `${SAMPLE}magikarp,150,50,10,0.9,1978\n`;
  const response = await request.post("/train?preset=species&name=lines", { headers, data });
  await expect(response).toBeOK();
  await page.goto("/?model=lines&species=pidgey&cp=3880");
  await expect(page.getByRole("alert")).toContainText(/The CP of Pidgey is at most \d+/);
  await page.goto("/?model=lines&species=magikarp&cp=150");
  await expect(page.getByRole("alert")).toContainText("too few rows of this Pokémon");
  await page.goto("/?model=deleted&species=magikarp&cp=150");
  await expect(page.getByRole("alert")).toContainText("does not exist");
  await expect(page.locator(".model-notice")).toBeHidden();
  await pressButton(page.getByRole("alert"), "Use default model");
  await expect(findEvolution(page, "Gyarados")).toBeVisible();
});

test("a signed-in operator can predict and plan a fit's small group", async ({ page, request }) => {
  const data = `${SAMPLE}magikarp,150,50,10,0.9,1978\n`;
  const response = await request.post("/train?preset=species", { headers, data });
  await openSignedIn(page, `/?species=magikarp&cp=150&open=${(await response.json()).id}#models`);
  await expect(page.locator("#training-warnings")).toContainText("“magikarp” has few rows (1)");
  await pressButton(page, "Try it");
  await expect(page.locator(".evolution")).toContainText("1978");
  await openView(page, "Box");
  await selectFile(page, "box-file", "Name,CP\nMagikarp,150\n");
  await expect(page.locator("#ranking")).toContainText("1978");
  await page.getByRole("radio", { name: "Plan" }).check();
  await page.getByLabel("Magikarp Candy").fill("400");
  await expect(page.locator("#steps-magikarp")).toContainText("1978");

  await page.evaluate(() => sessionStorage.clear());
  await page.reload();
  await openSection(page, "1 row has no result");
  await expect(page.locator("#failure-rows")).toContainText("too few rows of this Pokémon");
  await expect(page.getByRole("button", { name: "Use default model" })).toHaveCount(2);
});

test("says that an error was measured with optional inputs", async ({ page, request }) => {
  const data = simulateCsv(200);
  const response = await request.post("/train?preset=calibrated&name=scans", { headers, data });
  await expect(response).toBeOK();
  await trainModel(request, "preset=species&name=lines");
  const caveat = /Measured with HP\. From CP alone, expect a larger error/;
  await openSignedIn(page);
  await expect(page.getByRole("link", { name: /^lines/ })).not.toContainText("Measured with");
  const entry = page.getByRole("link", { name: /^scans/ });
  await expect(entry).toContainText(caveat);
  await entry.press("Enter");
  await expect(findTitle(page)).toHaveText("scans");
  await expect(page.getByText(caveat)).toBeVisible();
  await selectFile(page, "evaluation-file", data);
  await expect(page.getByRole("region", { name: "Score on a file" })).toContainText("CP alone");
  await expectPresentable(page, "models-optional-inputs");
  await pressButton(page, "Make default");
  await expect(page.getByRole("dialog")).toContainText(caveat);
});

test("says what Make default will change before it does", async ({ page, request }) => {
  const id = await trainModel(request, "preset=linear&name=line");
  await openSignedIn(page, `/?open=${id}#models`);
  await pressButton(page, "Make default");
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText(/“line” in place of “Game formula”.*less accurate.*leagues/s);
  await expectPresentable(page, "models-activate");
  await pressButton(dialog, "Cancel");
  expect((await (await request.get("/models")).json()).default).toBe("game");
  await pressButton(page, "Make default");
  await pressButton(dialog, "Make default");
  await expect(findTitle(page)).toHaveText("line Default");

  await page.goto("/?species=pidgey&cp=388");
  await expect(page.locator(".model-notice")).toContainText("Model: line");
});

test("scores a fit and the formula on a file", async ({ page, request }) => {
  const id = await trainModel(request, "preset=species&name=lines");
  await openSignedIn(page, `/?open=${id}#models`);
  await selectFile(page, "evaluation-file", "species,cp,cp_new\npidgey,243,454\nbagon,500,900\n");
  const card = page.getByRole("region", { name: "Score on a file" });
  await expect(card).toContainText(
    /1 of 2 rows counted.*lines±.*Game formula±.*Row 3.*not trained on Bagon/,
  );
  await expectPresentable(page, "models-evaluation");
  const { text } = await downloadFile(page, "Download each row’s result");
  expect(text).toMatch(/\r\n2,pidgey,454,[\d.]+,.*\r\n3,/);

  await page.getByRole("link", { name: "All models" }).click();
  await page.getByRole("link", { name: /^Game formula/ }).click();
  await expect(card).toContainText("2 of 2 rows counted");
});

test("exports, deletes and imports a model", async ({ page, request }) => {
  const id = await trainModel(request, "preset=species&name=lines");
  await openSignedIn(page, `/?open=${id}#models`);
  const { name, text } = await downloadFile(page, "Export");
  expect(name).toBe("lines.evocp.json");
  await pressButton(page, "Delete");
  await pressButton(page.getByRole("dialog"), "Delete");
  await expect(page.locator("#model-list > li")).toHaveCount(2);

  await selectFile(page, "import-file", "{}");
  await expect(page.getByRole("alert")).toContainText("not a model");
  await expectPresentable(page, "models-import-error");
  await selectFile(page, "import-file", text);
  await expect(findTitle(page)).toHaveText("lines");
  await expect(page).toHaveURL(`/?open=${id}#models`);
});

test("each drop zone accepts a dragged file", async ({ page }) => {
  await openSignedIn(page, "/?preset=species&name=lines#models");
  const testFile = createCsvFile("new.csv", "species,cp,cp_new\npidgey,243,454\n");
  await dragFile(page.locator("#train-file"), createCsvFile("log.csv", SAMPLE));
  await dragFile(page.locator("#test-file"), testFile);
  await pressButton(page, "Train");
  await expect(page.getByText("1 of 1 rows counted")).toBeVisible();
  await dragFile(page.locator("#evaluation-file"), testFile);
  await expect(page.getByText("1 of 1 rows counted")).toHaveCount(2);
  const { name, text } = await downloadFile(page, "Export");
  await page.goBack();
  await dragFile(page.locator("#import-file"), createCsvFile(name, text));
  await expect(findTitle(page)).toHaveText("lines");
});

test("confirms a used name before a training moves it", async ({ page, request }) => {
  await openSignedIn(page, "/?preset=species&name=july#models");
  await selectFile(page, "train-file", SAMPLE);
  // The page's list predates this model.
  const id = await trainModel(request, "preset=linear&name=july");
  await pressButton(page, "Train");
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("The name “july” is in use");
  await pressButton(dialog, "Cancel");
  await expect(page.getByRole("alert")).toBeVisible();
  expect(await resolveReference(request, "july")).toBe(id);

  await pressButton(page, "Train");
  await pressButton(dialog, "Move the name");
  await expect(findTitle(page)).toHaveText("july");
  expect(await resolveReference(request, "july")).not.toBe(id);
  await page.goBack();
  await expect(page.getByRole("link", { name: /A newer model has this name/ })).toHaveAttribute(
    "href",
    new RegExp(id),
  );
});

test("confirms a used name before an import moves it", async ({ page, request }) => {
  const importedId = await trainModel(request, "preset=species&name=july");
  const text = await (await request.get("/models/july/export", { headers })).text();
  await request.delete("/models/july", { headers });
  const storedId = await trainModel(request, "preset=linear&name=july");
  await openSignedIn(page);
  await selectFile(page, "import-file", text);
  await expect(page.getByRole("dialog")).toContainText("The name “july” is in use");
  expect(await resolveReference(request, "july")).toBe(storedId);
  await pressButton(page, "Move the name");
  await expect(findTitle(page)).toHaveText("july");
  expect(await resolveReference(request, "july")).toBe(importedId);
});

test("lists ten fits on one scale, below the default and game", async ({ page, request }) => {
  await trainModel(request, "preset=species&name=live&activate=true");
  for (let index = 0; index < 9; index++) {
    await trainModel(request, `preset=${index % 2 ? "linear" : "proportional"}`);
  }
  await openSignedIn(page);
  const titles = page.locator("#model-list .row > strong");
  await expect(titles.nth(0)).toHaveText("live");
  await expect(titles.nth(1)).toHaveText("Game formula");
  expect(new Set(await titles.allTextContents()).size).toBe(10);
  const pixelsPerCp = await page.locator("#model-list .bar").evaluateAll((bars) =>
    bars.map((bar) => {
      const width = (bar.clientWidth * parseFloat(bar.style.getPropertyValue("--high"))) / 100;
      return width / Number(bar.nextElementSibling?.textContent.slice(1));
    }),
  );
  expect(pixelsPerCp).toHaveLength(18);
  // A label has three significant digits.
  expect(Math.max(...pixelsPerCp) / Math.min(...pixelsPerCp)).toBeLessThan(1.02);
  await expectPresentable(page, "models-ten-fits");

  await trainModel(request, "preset=species&name=nightly");
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await expect(titles.nth(2)).toHaveText("nightly");
});

test("goes back to the previous default", async ({ page, request }) => {
  const id = await trainModel(request, "preset=species&name=june&activate=true");
  await trainModel(request, "preset=linear&name=july&activate=true");
  await openSignedIn(page);
  await pressButton(page, "Restore “june” as default");
  await expect(page.getByRole("dialog")).toContainText("“june” in place of “july”");
  await pressButton(page.getByRole("dialog"), "Make default");
  await expect(page.getByRole("button", { name: "Restore “july” as default" })).toBeVisible();
  expect(await resolveReference(request, "default")).toBe(id);
});

test("warns of the species that only the previous default predicted", async ({ page, request }) => {
  const data = `${SAMPLE}${[100, 200, 300, 400].map((cp) => `newmon,${cp},50,1,1,${cp * 2}\n`).join("")}`;
  await expect(
    await request.post("/train?preset=species&activate=true", { headers, data }),
  ).toBeOK();
  await openSignedIn(page);
  await pressButton(page, "Restore “Game formula” as default");
  await pressButton(page.getByRole("dialog"), "Make default");
  await expect(page.locator("#activation-warnings")).toContainText("newmon");
});

test("names the 2016 formula when it is a fit's baseline", async ({ page, request }) => {
  const rows = [200, 250, 300, 350, 400, 450].map((cp) => ({ species: "Pidgey", cp }));
  const predictions = await Promise.all(
    rows.map(async (data) => (await request.post("/predict?model=game-2016", { data })).json()),
  );
  const data = rows.map((row, index) => ({ ...row, cp_new: predictions[index].predicted_cp }));
  const response = await request.post("/train?preset=species", { headers, data: { data } });
  await openSignedIn(page, `/?open=${(await response.json()).id}#models`);
  await expect(page.locator(".verdict")).toContainText("“2016 formula”");
  await pressButton(page, "Make default");
  await expect(page.getByRole("dialog")).toContainText(/“2016 formula”.*July 2016/s);
  await expect(page.getByRole("dialog")).not.toContainText("the formula");
});

test("warns that a fit's training file favours it", async ({ page, request }) => {
  const id = await trainModel(request, "preset=species");
  await openSignedIn(page, `/?open=${id}#models`);
  const card = page.getByRole("region", { name: "Score on a file" });
  await selectFile(page, "evaluation-file", SAMPLE);
  await expect(card).toContainText("This looks like the fit’s training file");
  await selectFile(page, "evaluation-file", "species,cp,cp_new\npidgey,243,454\n");
  await expect(card).toContainText("1 of 1 rows counted");
  await expect(card).not.toContainText("training file");
});

test("names the scope that a token lacks", async ({ page, request }) => {
  const id = await trainModel(request, "preset=species&name=lines");
  await page.goto(`/?open=${id}#models`);
  await pressButton(page, "Make default");
  const dialog = page.getByRole("dialog");
  await submitToken(page, OBSERVE_TOKEN);
  await expect(dialog.getByRole("alert")).toContainText("train");
  await submitToken(page, TRAIN_TOKEN);
  await pressButton(dialog, "Make default");
  await expect(page.getByRole("alert")).toContainText("admin");
  await pressButton(page, "Use another token");
  await submitToken(page);
  await expect(findTitle(page)).toHaveText("lines Default");
});

test("shows the other plots when one fails, and enlarges them", async ({ page, request }) => {
  const id = await trainModel(request, "preset=species");
  await page.route(/fit\.svg$/, (route) => route.abort());
  await openSignedIn(page, `/?open=${id}#models`);
  await expect(page.locator(".plots").getByRole("alert")).toHaveCount(1);
  await expect(page.locator(".plots img")).toHaveCount(1);
  await expectPresentable(page, "models-plot-failure");
  await page.unrouteAll();
  await pressButton(page, "Try again");
  await expect(page.locator(".plots img")).toHaveCount(2);

  await page.getByRole("button", { name: "Enlarge" }).first().click();
  const image = page.getByRole("dialog").getByRole("img");
  expect((await image.boundingBox())?.width).toBeGreaterThan(500);
  await expectPresentable(page, "models-plot-enlarged");
});

test("signing out removes the token and the report", async ({ page, request }) => {
  const id = await trainModel(request, "preset=species");
  await openSignedIn(page, `/?open=${id}#models`);
  await expect(page.locator(".plots img")).toHaveCount(2);
  await pressButton(page, "Sign out");
  await expect(page.locator(".plots")).toBeHidden();
  await expect(page.getByRole("dialog")).toBeHidden();
  expect(await page.evaluate(() => JSON.stringify([sessionStorage, localStorage]))).not.toContain(
    TOKEN,
  );
  await expectPresentable(page, "models-signed-out");
});

test("the examples of /docs leave a model named july alone", async ({ page, request }) => {
  const id = await trainModel(request, "preset=species&name=july");
  await page.goto("/docs");
  await page.getByRole("button", { name: "Authorize", exact: true }).click();
  await page.locator(".modal-ux input").fill(TOKEN);
  await page.keyboard.press("Enter");
  await page.locator(".btn-done").click();
  for (const operationId of ["activate_model", "delete_model", "train"]) {
    const operation = page.locator(`#operations-models-${operationId}`);
    await operation.locator(".opblock-summary-control").click();
    await operation.getByRole("button", { name: "Execute" }).click();
    await expect(operation.locator(".live-responses-table")).toBeVisible();
  }
  const july = await (await request.get("/models/july", { headers })).json();
  expect(july).toMatchObject({ id, is_default: false });
  expect((await (await request.get("/models")).json()).default).toBe("game");
});
