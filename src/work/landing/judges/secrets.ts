import { lintForSecrets } from "../../../platform/secrets/token-forms.ts";

/** Where the text holds keys and tokens, and of which kind. Never their values. */
export async function scanForSecrets(path: string, content: string): Promise<{ line: number; what: string }[]> {
  return (await lintForSecrets(path, content)).map(({ kind, line }) => ({
    line,
    what: kind === "privatekey" ? "a private key" : `a key or token (${kind})`,
  }));
}
