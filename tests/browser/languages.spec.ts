import { expect } from "@playwright/test";
import { createCsvFile, downloadFile, expectPresentable, openView, test } from "./fixtures.ts";
import { TOKEN } from "./service.ts";

const LANGUAGES = [
  { locale: "de-AT", tag: "de", espeon: "Psiana", box: "Box", models: "Modelle" },
  { locale: "ja-JP", tag: "ja", espeon: "エーフィ", box: "ボックス", models: "モデル" },
  { locale: "zh-CN", tag: "zh-Hans", espeon: "太阳", box: "盒子", models: "模型" },
  { locale: "zh-TW", tag: "zh-Hant", espeon: "太陽", box: "盒子", models: "模型" },
];
const BOX = createCsvFile("box.csv", "Name,CP\nEevee,612\nPidgey,388\nPidgy,1\n");

for (const { locale, tag, espeon, box, models } of LANGUAGES) {
  test.describe(locale, () => {
    test.use({ locale });

    test(`shows each view in ${tag}`, async ({ page }) => {
      await page.goto("/?species=eevee&cp=612");
      await expect(page.locator("html")).toHaveAttribute("lang", tag);
      await expect(page.locator(".evolution-title").first()).toContainText(espeon);
      await page.locator("#optional-inputs summary").click();
      await expectPresentable(page, `${tag}-predict`);
      await openView(page, box);
      await page.locator("#box-file").setInputFiles(BOX);
      await expect(page.locator("#ranking li").first()).toContainText(espeon);
      await page.locator("#failures summary").click();
      await expectPresentable(page, `${tag}-box`);
      await openView(page, models);
      await expect(page.locator("#model-list li")).toHaveCount(2);
      await expectPresentable(page, `${tag}-models`);
    });
  });
}

test("the switch overrides the browser's language, and keeps the box", async ({ page }) => {
  await page.goto("/#box");
  await page.locator("#box-file").setInputFiles(BOX);
  await expect(page.locator("#ranking li").first()).toContainText("Espeon");
  await page.getByLabel("Language").selectOption("Deutsch");
  await expect(page.locator("#ranking li").first()).toContainText("Psiana");
  const { text } = await downloadFile(page, "CSV speichern");
  expect(text).toMatch(/\r\n3;Taubsi;388;Tauboss;.*;\d+,\d;/);
  await page.goto("/");
  await expect(page.getByLabel("WP jetzt")).toBeVisible();
});

test("words the walk that evolves Hisuian Sneasel", async ({ page }) => {
  await page.goto("/?species=sneasel-hisui&cp=900");
  await expect(page.locator("main")).toContainText("Walk 7 km with it");
});

test("blames the level and the IVs as well as the CP that they contradict", async ({ page }) => {
  await page.goto("/?species=pidgey&cp=388&level=20&attack_iv=15&defense_iv=15&stamina_iv=14");
  await expect(page.locator("main")).toContainText(
    "With these details, Pidgey has CP 387. Check the level, the IVs and the CP.",
  );
});

test("words each warning of an evaluation that rejects many rows", async ({ page, request }) => {
  // Only the first row is possible in the current game.
  const data = `species,cp,hp,cp_new\nPidgey,388,,730\n${"Pidgey,380,55,690\n".repeat(25)}`;
  const headers = { authorization: `Bearer ${TOKEN}`, "content-type": "text/csv" };
  const response = await request.post("/models/game/evaluate", { data, headers });
  await expect(response).toBeOK();
  const { warnings } = await response.json();
  await page.goto("/");
  const texts = await page.evaluate(
    async ({ url, warnings }) => warnings.map((await import(url)).describeWarning),
    { url: "/assets/core/problems.js", warnings },
  );
  expect(texts[0]).toMatch(/^Row 3: The model has no prediction for this row\. HP must be /);
  expect(texts.at(-1)).toBe("There are 25 such cases in all; the first 20 are listed.");
});
