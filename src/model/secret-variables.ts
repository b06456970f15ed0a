const SECRET_WORD =
  /(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|APIKEY)S?(?![A-Z])|(^|[_:])(KEYS?|PAT|PASS|AUTH|AUTHORIZATION|COOKIE|DSN|JWT|WEBHOOK)(_|$)|_PWD$|^SSHPASS$|^(BW|OP)_SESSION/i;
/** `GIT_CONFIG_KEY_0` names a setting, and `MAX_OUTPUT_TOKENS` counts something else. */
const HARMLESS_NAME = /^GIT_CONFIG_KEY_\d+$|(^|_)MAX_\w*TOKENS$/;
export const KNOWN_TOKEN =
  /\b(gh[pousr]_|github_pat_|glpat-|xox[abp]-|sk-(?=[\w-]{0,60}[A-Z\d])|[sr]k_live_|npm_(?!config_|package_|lifecycle_)|lin_(api|oauth)_|AIza|ya29\.|1\/\/0)[\w-]{20,}|\bAKIA[A-Z\d]{16}/;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY/;
const URL_WITH_PASSWORD = /\w:\/\/[^\s/@:]*:[^\s/@]+@(?!(localhost|127\.0\.0\.1|\[::1\])([:/]|$))/;

const CONNECTION_WITH_PASSWORD = /^(?!.*\b(localhost|127\.0\.0\.1)\b).*[?&;]\s*(password|pwd)=[^&;]/i;

/** Whether a variable or a setting seems to hold a secret. The password of a database on this machine is of use to nobody else. */
export function looksSecret(name: string, value: string): boolean {
  if (value === "" || HARMLESS_NAME.test(name)) return false;
  return (
    SECRET_WORD.test(name) ||
    [KNOWN_TOKEN, PRIVATE_KEY, URL_WITH_PASSWORD, CONNECTION_WITH_PASSWORD].some((form) => form.test(value))
  );
}
