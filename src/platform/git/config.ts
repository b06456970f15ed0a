export type Setting = [key: string, value: string];

/** As a file of git settings has them. */
export function renderSettings(settings: Setting[]): string {
  const quoted = (text: string) => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  const entries = settings.map(([key, value]) => {
    const [, section, subsection, name] = /^([^.]+)\.(?:(.*)\.)?([^.]+)$/s.exec(key) ?? [];
    return `[${section}${subsection === undefined ? "" : ` ${quoted(subsection)}`}]\n\t${name} = ${quoted(value)}\n`;
  });
  return entries.join("");
}

/** From the output of `git config -z`. */
export function parseSettings(listed: string): Setting[] {
  return [...listed.matchAll(/([^\n\0]+)(?:\n([^\0]*))?\0/g)].map(([, key = "", value = "true"]) => [key, value]);
}
