// Drags a file through Chromium's own input pipeline. A synthetic event has no default action.
import { writeFile } from "node:fs/promises";
import { expect, type Locator, test } from "@playwright/test";

/**
 * Drops `file` on the drop zone of the file input `input`, and asserts that the zone is highlighted
 * only during the drag. Skips the test in Firefox, whose protocol cannot drag a file.
 */
export async function dragFile(input: Locator, file: { name: string; buffer: Buffer }) {
  test.skip(test.info().project.use.browserName === "firefox", "Requires the DevTools protocol");
  const path = test.info().outputPath(file.name);
  await writeFile(path, file.buffer);
  const zone = input.locator("xpath=ancestor::*[contains(@class, 'drop-zone')]");
  const point = await zone.locator("strong").evaluate((title) => {
    title.scrollIntoView({ block: "center" });
    const { x, y, width, height } = title.getBoundingClientRect();
    return { x: x + width / 2, y: y + height / 2 };
  });
  const page = input.page();
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [path], dragOperationsMask: 1 };
  const dispatchEvent = (type: "dragEnter" | "dragOver" | "drop") =>
    session.send("Input.dispatchDragEvent", { type, data, ...point });
  await dispatchEvent("dragEnter");
  await dispatchEvent("dragOver");
  await expect(zone).toContainClass("drag-over");
  await dispatchEvent("drop");
  await expect(page.locator(".drag-over")).toHaveCount(0);
}
