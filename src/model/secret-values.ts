import { looksSecret } from "./secret-variables.ts";

const PASSWORD_NAME = /(password|passwd|passphrase|secret|token|api_?key|(?<![a-z])(pass|pwd|pin))$/i;
const PASSWORD_IN_URL = /(?<=\w:\/\/[^\s/@:]{0,200}:)[^\s/]+(?=@)|(?<=[?&;](?:password|pwd)=)[^\s&;]+/gi;

/** What people put where a password is asked for and none is needed. Removing these would only spoil sentences. */
const PLACEHOLDER =
  /^(true|false|null|none|undefined|removed|test(ing)?|dev(elopment)?|local(host)?|default|example|changeme|dummy|password|pass|secret|token|admin|root|user|guest|postgres|mysql|redis|\d{1,4}|\W+|\$\{?\w+\}?)$/i;

/** Values that turn up in sentences for other reasons: a word, this machine's address and a file's path. */
const ORDINARY = [
  /^([A-Z]?[a-z]{1,11}|[A-Z]{1,11})$/,
  /^([\w+]+:\/\/)?(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(:\d+)?(\/[a-z_/-]*)?$/,
  /^(~|\.{0,2})(\/[a-z_.-]+)+\/?$|^([a-z_-]+\/)+[a-z_-]+\.[a-z]{1,4}$/,
];

const SHORTEST = { password: 4, other: 8 };

/** What must not travel of a value that is to stay private: itself unless it is short or common, and any password in it. */
export function secretsInValue(name: string, given: string): string[] {
  const value = given.trim();
  const isTelling = PASSWORD_NAME.test(name) ? isPassword(value) : isDistinctive(value);
  return [
    ...(isTelling ? [value] : []),
    // Beside its name, even a short one is plainly the secret.
    ...(!isTelling && PASSWORD_NAME.test(name) && /^\w{1,4}$/.test(value) ? [`${name}=${value}`] : []),
    ...passwordsInUrls(value),
    ...(value.match(/(?<=^(?:Bearer|Basic) )\S{8,}$/i) ?? []),
  ];
}

/** `passed` names the variables that the settings let through, which are secrets whatever they look like. */
export function secretsInVariables(variables: Record<string, string | undefined>, passed: string[] = []): string[] {
  return Object.entries(variables).flatMap(([name, value = ""]) =>
    looksSecret(name, value) || passed.includes(name) ? secretsInValue(name, value) : passwordsInUrls(value),
  );
}

export function passwordsInUrls(text: string): string[] {
  return (text.match(PASSWORD_IN_URL) ?? []).flatMap((each) => [each, percentDecoded(each)]).filter(isPassword);
}

/** Unlike `decodeURIComponent`, it leaves a stray `%` as it is. */
export function percentDecoded(text: string): string {
  return text.replace(/(%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());
}

function isPassword(value: string): boolean {
  return value.length >= SHORTEST.password && !PLACEHOLDER.test(value);
}

function isDistinctive(value: string): boolean {
  return value.length >= SHORTEST.other && ![PLACEHOLDER, ...ORDINARY].some((pattern) => pattern.test(value));
}
