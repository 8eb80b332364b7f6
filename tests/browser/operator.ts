// Steps that the tests of the Models view share.
import { expect, type Page } from "@playwright/test";
import { TOKEN } from "./service.ts";

export const headers = { authorization: `Bearer ${TOKEN}` };

export async function submitToken(page: Page, token = TOKEN): Promise<void> {
  await page.getByLabel("Token", { exact: true }).fill(token);
  await page.keyboard.press("Enter");
}

export async function openSignedIn(page: Page, url = "/#models", token = TOKEN): Promise<void> {
  await page.goto(url);
  await page.getByRole("button", { name: "Sign in" }).first().press("Enter");
  await submitToken(page, token);
  await expect(page.getByRole("button", { name: "Sign out" })).toBeVisible();
}
