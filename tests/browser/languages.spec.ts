import { expect, type Page } from "@playwright/test";
import { createCsvFile, downloadFile, expectPresentable, openView, test } from "./fixtures.ts";

const LANGUAGES = [
  { locale: "de-AT", tag: "de", espeon: "Psiana", box: "Box", models: "Modelle" },
  { locale: "ja-JP", tag: "ja", espeon: "エーフィ", box: "ボックス", models: "モデル" },
  { locale: "zh-CN", tag: "zh-Hans", espeon: "太阳", box: "盒子", models: "模型" },
  { locale: "zh-TW", tag: "zh-Hant", espeon: "太陽", box: "盒子", models: "模型" },
];
const BOX = createCsvFile("box.csv", "Name,CP\nEevee,612\nPidgey,388\nPidgy,1\n");

function loadMessages(page: Page, tag: string): Promise<Record<string, string>> {
  return page.evaluate(async (url) => (await import(url)).default, `/assets/locales/${tag}.js`);
}

function listPlaceholders(message = ""): string[] {
  return [...new Set(message.match(/\{\w+\}/g))].sort();
}

for (const { locale, tag, espeon, box, models } of LANGUAGES) {
  test.describe(locale, () => {
    test.use({ locale });

    test(`shows each view in ${tag}`, async ({ page }) => {
      await page.goto("/?species=eevee&cp=612");
      await expect(page.locator("html")).toHaveAttribute("lang", tag);
      await expect(page.locator(".evolution h3").first()).toContainText(espeon);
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

test("each translation has the parameters of the English message", async ({ page }) => {
  await page.goto("/");
  const english = await loadMessages(page, "en");
  for (const { tag } of LANGUAGES) {
    const messages = await loadMessages(page, tag);
    for (const [key, message] of Object.entries(english)) {
      expect(listPlaceholders(messages[key]), `${tag} ${key}`).toEqual(listPlaceholders(message));
    }
  }
});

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
