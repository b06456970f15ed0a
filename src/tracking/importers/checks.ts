const LABEL = "(?:validat(?:e|ion)|verif(?:y|ication)|check|test)(?: commands?)?";
/** "Validation: `npm test`", on a line or over a list or a block of code. */
const LABELLED = new RegExp(String.raw`^[ \t>*_#-]*(?:\[.\] [*_]*)?${LABEL}[*_]*(?::[*_]*|$)(.*)`, "i");
const RUN = /^[ \t*_-]*run[*_]*:[*_]*(.*)/i;
const EXPECTED = /^[ \t*_-]*expected[*_]*:(.*)/i;
/** Other words in code type are as often names of files and functions. */
const TOOL =
  /^(?:cd \S+ && |\w+=\S+ )*(?:npm|npx|pnpm|yarn|bunx?|deno|node|tsc|vitest|jest|pytest|python3?|uv|poetry|pdm|hatch|tox|ruff|mypy|cargo|go|make|just|mvn|gradle|dotnet|swift|mix|bundle|rake|rspec|composer|php|flutter|dart|ctest|test|bash|sh|\.{0,2}[\w.]*\/[\w./-]*(?:gradlew|mvnw|pytest|python3?|\.sh))(?: |$)/;
/** It would never end, has a blank to fill in, or leaves the work for its author's own folder. */
const UNFIT =
  / (?:dev|start|serve|preview|runserver|(?:--)?watch)(?![\w=:./-])|\bcd "?[~/]|<[a-z][\w -]*>|…| \.\.\.(?: |$)/i;

/** The report could not show these, and the user must be able to read what would be run. */
const UNSEEN = /[\p{Cc}\p{Cf}]/u;

/** The commands that a task's text gives as its validation, as one. Those that it expects to fail are left out. */
export function checkIn(typed: string): string | undefined {
  // A shell would take a no-break space for part of a word.
  const description = typed.replaceAll("\u00a0", " ");
  const automated = Array.from(
    description.matchAll(/<automated>([^\n]*?)<\/automated>/g),
    ([, command = ""]) => command,
  );
  const verify = /<verify>([\s\S]*?)<\/verify>/.exec(description)?.[1]?.trim();
  const found =
    automated.length > 0
      ? automated.filter((command) => !command.startsWith("MISSING")).map(withoutEntities)
      : verify === undefined
        ? labelledCommands(description.split("\n"))
        : commandsIn(verify);
  const commands = [...new Set(found.map((command) => command.trim()))].filter(
    (command) => command && !UNFIT.test(command) && !UNSEEN.test(command),
  );
  return commands.length > 1
    ? commands.map((command) => (/[;|]|\bcd /.test(command) ? `(${command})` : command)).join(" && ")
    : commands[0];
}

function labelledCommands(lines: string[]): string[] {
  return lines.flatMap((line, index) => {
    const [matched, rest = ""] = LABELLED.exec(line) ?? RUN.exec(line) ?? [];
    if (matched === undefined) return [];
    const following = lines.slice(index + 1, index + 30).join("\n");
    const block = rest.trim() ? "" : (/^\s*(?:```[\s\S]*?```|(?:[ \t]*[-*+] .*\n?)+|`.*)/.exec(following)?.[0] ?? "");
    const expected = EXPECTED.exec(following.slice(block.length).trimStart())?.[1] ?? "";
    const mustPass = /\b(?:pass|succe|green|clean|no errors)/i.test(expected);
    if (/\bfail/i.test(expected.replace(/\b(?:0|no) fail/gi, "")) || (RUN.test(line) && !mustPass)) return [];
    // Under such a label, code with nothing around it is a command whatever its program.
    const alone = /^\s*`([^`]+ [^`]+)`\W*$/.exec(rest)?.[1];
    return alone ?? commandsIn(rest + block);
  });
}

function commandsIn(text: string): string[] {
  const fenced = /```.*\n([\s\S]*?)```/.exec(text)?.[1];
  if (fenced !== undefined) {
    const lines = fenced
      .replace(/\\\n\s*/g, "")
      .split("\n")
      .map((line) => line.trim().replace(/^\$ |(?:^|\s+)#.*/g, ""))
      .filter(Boolean);
    // Part of a script is not a check.
    return lines.every((line) => TOOL.test(line) || /^cd \S+$/.test(line)) ? [lines.join(" && ")] : [];
  }
  const sentences = text
    .split(/\n|(?<=\.) /)
    .filter((sentence) => !/\bfail(?:s|ing)?\b/i.test(sentence.replace(/`.*?`/g, "")));
  const spans = sentences.flatMap((sentence) => Array.from(sentence.matchAll(/`([^`]+)`/g), ([, span = ""]) => span));
  return spans.filter((span) => TOOL.test(span) && /\s|pytest|tsc|jest|make/.test(span));
}

function withoutEntities(text: string): string {
  return text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&quot;", '"').replaceAll("&amp;", "&");
}
