/** Has the address at which an agent reaches the process that started it. */
export const CHANNEL_VARIABLE = "COPPICE_CHANNEL";

export interface ChannelAddress {
  /** A socket's path and then a secret, by which the other end knows who is calling. */
  line: string;
  /** The agent's working tree, and the git directory of the project that it is working on. */
  checkout: string;
  commonDir: string;
}

export function writeAddress(address: ChannelAddress): string {
  return `${new URLSearchParams({ ...address })}`;
}

/** Undefined unless this process descends from an agent that Coppice started. */
export function readAddress(written = process.env[CHANNEL_VARIABLE]): ChannelAddress | undefined {
  const { line, checkout = "", commonDir = "" } = Object.fromEntries(new URLSearchParams(written));
  return line ? { line, checkout, commonDir } : undefined;
}
