import { createHash } from "node:crypto";

const STYLE = `body{max-width:26rem;margin:24vh auto 0;padding:0 1.5rem;font:15px/1.5 system-ui,sans-serif;text-align:center}
h1{font-size:1.15rem}code{white-space:nowrap}`;

/** For the content security policy. The page cannot load a style sheet, since it may not have the token. */
export const STRAY_STYLE = `'sha256-${createHash("sha256").update(STYLE).digest("base64")}'`;

/** What a browser shows at an address that is not the board's, such as the one of an earlier start. */
export const STRAY_PAGE = `<!doctype html>
<html lang="en">
<head>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Coppice</title>
<style>${STYLE}</style>
</head>
<body><main>
<h1>This address does not open the board</h1>
<p>The board has a new address each time it starts. Open the whole one that <code>coppice board</code> printed last.</p>
</main></body>
</html>`;
