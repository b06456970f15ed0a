import { posix } from "node:path";
import { type CheckTrace, traceCommands } from "./check-trace.ts";
import { type BlobTexts, pathsIn } from "./objects.ts";

const MOST_ROUNDS = 6;

/** Follows the commands through a commit's files. Unless `isDeep`, only through those that are loaded already. */
export async function readTrace(
  blobs: BlobTexts,
  commit: string,
  commands: string[],
  isDeep: boolean,
): Promise<CheckTrace> {
  let packages: string[] | undefined;
  for (let round = 0; ; round++) {
    const wanted: string[] = [];
    let wantsPackages = false;
    const trace = traceCommands(commands, {
      read(path) {
        if (!path.startsWith("..") && !blobs.has(`${commit}:${path}`)) wanted.push(`${commit}:${path}`);
        return blobs.text(`${commit}:${path}`);
      },
      packages() {
        wantsPackages = !packages;
        return packages ?? [];
      },
    });
    if (!isDeep || round === MOST_ROUNDS || (wanted.length === 0 && !wantsPackages)) return trace;
    if (wantsPackages) {
      const manifests = (await pathsIn(blobs.root, commit)).filter((path) => path.endsWith("/package.json"));
      packages = manifests.filter((path) => !/node_modules\/|fixtures?_*\//.test(path)).map(posix.dirname);
    }
    await blobs.load(wanted);
  }
}
