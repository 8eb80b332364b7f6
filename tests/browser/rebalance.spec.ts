// The panels Drift and Tables of the Models view.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { type APIRequestContext, expect } from "@playwright/test";
import { dragFile } from "./drag.ts";
import { createCsvFile, expectPresentable, openSection, pressButton, test } from "./fixtures.ts";
import { headers, openSignedIn, submitToken } from "./operator.ts";
import { simulateCsv, TRAIN_TOKEN } from "./service.ts";

const REFERENCE_DIRECTORY = process.env.EVOCP_TEST_REFERENCE;

async function submitObservations(request: APIRequestContext, data: string | object[]) {
  await expect(await request.post("/observations", { headers, data })).toBeOK();
}

async function getTablesSource(request: APIRequestContext): Promise<string> {
  return (await (await request.get("/tables")).json()).source;
}

function getGameMasterPath(date: string): string {
  test.skip(!REFERENCE_DIRECTORY, "Requires EVOCP_TEST_REFERENCE");
  return `${REFERENCE_DIRECTORY}/game/game-master-${date}.json.gz`;
}

test("shows a rebalance as drift, until a fit of the observations is the default", async ({
  page,
  request,
}) => {
  await openSignedIn(page, "/?panel=drift#models");
  await expect(page.getByText("No app has reported an evolution")).toBeVisible();
  await submitObservations(request, simulateCsv(200));
  const rebalanced = [200, 250, 300, 350, 400].map((cp) => ({
    species: "Wingull",
    cp,
    cp_new: Math.round(cp * 4),
    reporter: `player-${cp}`,
  }));
  await submitObservations(request, [...rebalanced, { species: "<i>New", cp: 10, cp_new: 20 }]);
  await page.getByLabel("Period").selectOption("30");
  await expect(page.getByText("1 evolution contradicts the default model")).toBeVisible();
  await expect(page.locator(".drift-chart li").first()).toHaveText(/^Wingull → Pelipper\+\d+$/);
  await expect(page.locator("#drift-list > li").first()).toContainText(
    /Wingull → Pelipper.*5 reporters.*Contradicts the model/,
  );
  await expect(page.locator("#unknown-species")).toContainText("<i>New");
  await expectPresentable(page, "models-drift");

  await pressButton(page, "Train");
  await pressButton(page, "Make default");
  await pressButton(page.getByRole("dialog"), "Make default");
  await expect(page.getByRole("heading", { level: 1 })).toContainText("Default");
  await page.goBack();
  await expect(page.getByText("No evolution contradicts the default model")).toBeVisible();
});

test("trains on the observations of the period, or on all", async ({ page, request }) => {
  const createRows = (observed_at?: string) =>
    [200, 250, 300, 350].map((cp) => ({ species: "Pidgey", cp, cp_new: cp * 1.76, observed_at }));
  await submitObservations(request, [...createRows("2020-01-01"), ...createRows()]);
  await openSignedIn(page, "/?panel=drift&preset=proportional#models");
  await expect(page.getByText("4 of 4 rows counted")).toBeVisible();
  await pressButton(page, "Train");
  await expect(page.getByText("8 used")).toBeVisible();
  await page.goBack();
  await page.getByLabel("Use only the last 7 days").check();
  await pressButton(page, "Train");
  await expect(page.getByText("4 used")).toBeVisible();
});

test("asks for the scope admin, and rejects a file that is no game master", async ({ page }) => {
  await openSignedIn(page, "/?panel=tables#models", TRAIN_TOKEN);
  await dragFile(page.locator("#game-master-file"), createCsvFile("log.csv", "a,b\n1,2\n"));
  await expect(page.getByRole("alert")).toContainText("admin");
  await expectPresentable(page, "models-scope");
  await pressButton(page, "Use another token");
  await submitToken(page);
  await expect(page.getByRole("alert")).toContainText(/game master/i);
  await expect(page.getByRole("button", { name: "Apply the changes" })).toBeHidden();
});

test("previews, applies and removes a game master", async ({ page, request }) => {
  const path = getGameMasterPath("2026-09-19");
  await openSignedIn(page, "/?panel=tables#models");
  await page.locator("#game-master-file").setInputFiles(path);
  await expect(page.locator("#table-changes")).toContainText(/\d+ → \d+/);
  expect(await getTablesSource(request)).toBe("built-in");
  await expectPresentable(page, "models-tables-preview");

  await pressButton(page, "Apply the changes");
  const card = page.getByRole("region", { name: "Game tables in use" });
  await expect(card).toContainText(/The new tables are in use.*Uploaded/);
  expect(await getTablesSource(request)).toBe("uploaded");
  await expectPresentable(page, "models-tables-applied");

  await pressButton(page, "Remove the upload");
  await pressButton(page.getByRole("dialog"), "Remove the upload");
  await expect(card).toContainText("Built in");
  expect(await getTablesSource(request)).toBe("built-in");
});

test("lists a skipped entry of a game master that changes nothing", async ({ page }) => {
  const templates = JSON.parse(String(gunzipSync(readFileSync(getGameMasterPath("2026-12-29")))));
  const pokemonSettings = { pokemonId: "STATLESS" };
  templates.push({ templateId: "V9999_POKEMON_STATLESS", data: { pokemonSettings } });
  await openSignedIn(page, "/?panel=tables#models");
  const file = createCsvFile("GAME_MASTER.json", JSON.stringify(templates));
  await page.locator("#game-master-file").setInputFiles(file);
  await expect(page.getByText("There is nothing to apply")).toBeVisible();
  await openSection(page, "1 entry is skipped");
  await expect(page.locator("#skipped-entries")).toContainText(/statless/i);
  await expectPresentable(page, "models-tables-unchanged");
});
