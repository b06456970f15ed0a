/** Secrets that are not in the environment, such as a token that another program gave. */
export const remembered = new Set<string>();

export const startingEnvironment: Record<string, string | undefined> = {};

/** A run takes the queue's password out of the environment, and it is no less secret for that. */
export function rememberEnvironment(): void {
  Object.assign(startingEnvironment, process.env);
}
