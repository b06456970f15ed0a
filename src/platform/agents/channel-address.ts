/** Has the address at which an agent reaches the process that started it. */
export const CHANNEL_VARIABLE = "COPPICE_CHANNEL";

export interface ChannelAddress {
  /** Has a secret in it, by which the other end knows who is calling. */
  url: string;
  /** The agent's working tree, and the git directory of the project that it is working on. */
  checkout: string;
  commonDir: string;
}

export function writeAddress({ url, ...place }: ChannelAddress): string {
  return `${url}#${new URLSearchParams(place)}`;
}

/** Undefined unless this process descends from an agent that Coppice started. */
export function readAddress(): ChannelAddress | undefined {
  const [url, place] = process.env[CHANNEL_VARIABLE]?.split("#") ?? [];
  if (!url) return undefined;
  const { checkout = "", commonDir = "" } = Object.fromEntries(new URLSearchParams(place));
  return { url, checkout, commonDir };
}
