import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { defineConfig } from "@playwright/test";

function findExecutable(name: string): string {
  return execFileSync("which", [name]).toString().trim();
}

const chromium = { executablePath: process.env.CHROMIUM ?? findExecutable("chromium") };
const firefox = {
  executablePath: process.env.FIREFOX ?? findExecutable("firefox-esr"), // The downloads panel would take the keyboard focus.
  firefoxUserPrefs: { "browser.download.alwaysOpenPanel": false },
  downloadsPath: join(import.meta.dirname, "test-results/downloads"),
};

export default defineConfig({
  // Node.js loads the locales itself; Playwright would transform them to CommonJS.
  build: { external: ["**/web/**"] },
  forbidOnly: true,
  workers: 1,
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 20_000 },
  use: { locale: "en-US", actionTimeout: 20_000 },
  projects: [
    {
      name: "chromium-phone",
      use: {
        launchOptions: chromium,
        viewport: { width: 320, height: 640 },
        isMobile: true,
        hasTouch: true,
      },
    },
    {
      // Stock Firefox, over WebDriver BiDi. Playwright 1.65 and later send it
      // `emulation.setMediaFeaturesOverride`, which it does not implement, so package.json has 1.64.
      name: "firefox-desktop",
      use: {
        browserName: "firefox",
        channel: "moz-firefox",
        launchOptions: firefox,
        viewport: { width: 1280, height: 800 },
      },
    },
  ],
});
