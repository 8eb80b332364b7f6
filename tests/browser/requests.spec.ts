import { expect, type Page } from "@playwright/test";
import { expectPresentable, pressButton, test } from "./fixtures.ts";

const PREDICT_URL = /\/predict\?/;

async function openPrediction(page: Page): Promise<void> {
  await page.goto("/?species=pidgey&cp=388");
  await expect(page.getByRole("heading", { name: "Pidgey, CP 388" })).toBeVisible();
}

async function expectRetrySucceeds(page: Page): Promise<void> {
  await expect(page.getByRole("heading", { name: "Pidgey, CP 388" })).toBeVisible();
  await page.unrouteAll({ behavior: "ignoreErrors" });
  await pressButton(page, "Try again");
  await expect(page.getByRole("heading", { name: "Pidgey, CP 300" })).toBeVisible();
  await expect(page.getByRole("alert")).toHaveCount(0);
}

test("a pending request dims the old result, and can be cancelled and retried", async ({
  page,
}) => {
  await openPrediction(page);
  await page.route(PREDICT_URL, () => {});
  await page.getByLabel("CP now").fill("300");
  await expect(page.locator(".result")).toHaveCSS("opacity", "0.5");
  await expect(page.getByRole("progressbar")).toBeVisible();
  await pressButton(page, "Cancel");
  await expect(page.getByRole("alert")).toContainText("Cancelled");
  await expectRetrySucceeds(page);
});

test("a request times out", async ({ page }) => {
  await page.clock.install();
  await openPrediction(page);
  await page.route(PREDICT_URL, () => {});
  const request = page.waitForRequest(PREDICT_URL);
  await page.getByLabel("CP now").fill("300");
  await request;
  await page.clock.fastForward(21_000);
  await expect(page.getByRole("alert")).toContainText("took too long");
  await expectRetrySucceeds(page);
});

test("a network error keeps the old result, labelled as outdated", async ({ page }) => {
  await openPrediction(page);
  await page.route(PREDICT_URL, (route) => route.abort());
  await page.getByLabel("CP now").fill("300");
  await expect(page.getByRole("alert")).toContainText("cannot be reached");
  await expect(page.getByText("Previous result")).toBeVisible();
  await expectPresentable(page, "predict-offline");
  await expectRetrySucceeds(page);
});

test("a proxy's error page is reported as such", async ({ page }) => {
  await openPrediction(page);
  await page.route(PREDICT_URL, (route) => route.fulfill({ status: 502, body: "<h1>502</h1>" }));
  await page.getByLabel("CP now").fill("300");
  await expect(page.getByRole("alert")).toContainText("unexpected response");
  await expectRetrySucceeds(page);
});
