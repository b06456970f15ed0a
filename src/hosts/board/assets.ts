import { readFileSync } from "node:fs";
import { join } from "node:path";

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">
<rect width="24" height="24" rx="6" fill="#1f7a55"/>
<path d="M12 18V5M12 18c0-4-5-4-5-10M12 18c0-4 5-4 5-10M8.5 18.5h7" fill="none" stroke="#fff" stroke-width="1.8" stroke-linecap="round"/>
</svg>`;

/** By path. Every request must carry the token, so the page's links to the others do. */
export function assetsFor(token: string): Record<string, { type: string; text: string }> {
  const built = (name: string) => readFileSync(join(import.meta.dirname, "board", name), "utf8");
  const page = `<!doctype html>
<html lang="en">
<head>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Coppice</title>
<link rel="icon" href="/icon.svg?token=${token}">
<link rel="stylesheet" href="/page.css?token=${token}">
<script defer src="/page.js?token=${token}"></script>
</head>
<body><noscript>The board needs JavaScript.</noscript></body>
</html>`;
  return {
    "/": { type: "text/html", text: page },
    "/icon.svg": { type: "image/svg+xml", text: ICON },
    "/page.css": { type: "text/css", text: built("page.css") },
    "/page.js": { type: "text/javascript", text: built("page.js") },
  };
}
