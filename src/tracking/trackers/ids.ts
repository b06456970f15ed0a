/** A task's id is the source that has it as the root, which makes it unique across trackers. */
export function idIn(format: string, name: string): string {
  return `${format}:${name}`;
}

export function nameIn(id: string): string {
  return id.slice(id.indexOf(":") + 1);
}
