/** Starts `coppice board` on a port of its own, until the test ends. */
export async function startBoard(repo, port = 0) {
  const process = repo.start("board", "--port", `${port}`);
  const [address] = await process.printed(/^http\S+(?=\n)/);
  return { ...process, url: new URL(address) };
}
