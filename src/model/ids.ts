/** Crockford's base 32: no letter that reads as a digit. */
const ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz";

/**
 * Such as `t-4k9x2mq7`. Ids must not collide but need not be secret, and loading `node:crypto`
 * would slow every write. V8 seeds this generator from the system in each process.
 */
export function randomId(prefix: string, length = 8): string {
  let id = `${prefix}-`;
  for (let i = 0; i < length; i++) id += ALPHABET[Math.floor(Math.random() * ALPHABET.length)];
  return id;
}

/** The same task id for the same digest, so that two clones which import one item agree on its id. */
export function taskIdFromDigest(digest: Uint8Array): string {
  return `t-${Array.from(digest.subarray(0, 8), (byte) => ALPHABET[byte % ALPHABET.length]).join("")}`;
}

/** An id names a file, so it must not be able to name one anywhere else. */
export function isSafeId(id: string): boolean {
  return /^[^.\s/\\\p{Cc}][^/\\\p{Cc}]{0,199}$/u.test(id);
}
