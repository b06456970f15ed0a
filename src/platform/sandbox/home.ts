import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import { isWithin } from "../../model/text.ts";
import { realPathOf } from "./access.ts";

import { SharedLogin } from "./login.ts";

/** The home folder of one program in the sandbox. It is made afresh, so nothing that was left in the last one is in it. */
export class Home {
  readonly path: string;

  constructor(path: string) {
    this.path = path;
    mkdirSync(path, { recursive: true });
  }

  /** Never through a link, which would lead to one of the user's files. */
  write(usual: string, content: string | Uint8Array): void {
    rmSync(join(this.path, usual), { force: true });
    writeFileSync(this.#placeFor(usual), content);
  }

  /** Shows those of these that are in the user's home folder at the same place in this one. */
  showAll(paths: string[]): void {
    const homes = [homedir(), realPathOf(homedir())];
    for (const path of paths.toSorted((a, b) => a.length - b.length)) {
      const home = homes.find((each) => isWithin(path, [each]));
      if (home) this.show(relative(home, path), path);
    }
  }

  /** Links to a file or folder, around whatever is there already. */
  show(usual: string, target: string): void {
    if (this.#isBehindLink(usual)) return;
    const there = lstatSync(join(this.path, usual), { throwIfNoEntry: false });
    if (!there) symlinkSync(realPathOf(target), this.#placeFor(usual));
    else if (there.isDirectory() && statSync(target).isDirectory())
      for (const name of readdirSync(target)) this.show(join(usual, name), join(target, name));
  }

  /** Has what is written at this path, a folder if it ends in `/`, outlast the program in `store`. */
  keep(usual: string, store: string): void {
    const path = usual.replace(/\/$/, "");
    const kept = join(store, path.replace(/^\./, "").replaceAll("/", "-"));
    // Others can write the store, so what is there already is not followed.
    if (!lstatSync(kept, { throwIfNoEntry: false })) mkdirSync(path === usual ? store : kept, { recursive: true });
    symlinkSync(kept, this.#placeFor(path));
  }

  /** Copies to a path that has just been kept what the user has there of a conversation that began outside the sandbox. */
  bringConversation(usual: string, users: string, id: string): void {
    if (!existsSync(users)) return;
    const kept = readlinkSync(join(this.path, usual.replace(/\/$/, "")));
    // Files are named for the start of the id. A database cannot be taken apart.
    const names = statSync(users).isDirectory()
      ? readdirSync(users, { recursive: true, encoding: "utf8" })
          .filter((name) => name.includes(id.slice(0, 8)))
          .map((name) => `/${name}`)
      : ["", "-wal"].filter((ending) => existsSync(users + ending));
    for (const name of names) cpSync(users + name, kept + name, { recursive: true });
  }

  /** Copies one of the user's files, or links to each thing in a folder. Returns the paths that must then be readable. */
  lend(usual: string, path: string): string[] {
    if (!statSync(path).isDirectory()) {
      this.write(usual, readFileSync(path));
      return [];
    }
    mkdirSync(join(this.path, usual), { recursive: true });
    this.show(usual, path);
    return [path, ...readdirSync(path).map((name) => join(path, name))];
  }

  /** `copy` is a file outside this folder. */
  addLogin(usual: string, users: string, copy: string): SharedLogin {
    symlinkSync(copy, this.#placeFor(usual));
    return new SharedLogin(users, copy, join(this.path, usual));
  }

  #placeFor(usual: string): string {
    const path = join(this.path, usual);
    mkdirSync(dirname(path), { recursive: true });
    return path;
  }

  #isBehindLink(usual: string): boolean {
    const parent = dirname(usual);
    if (parent === ".") return false;
    return (
      this.#isBehindLink(parent) ||
      lstatSync(join(this.path, parent), { throwIfNoEntry: false })?.isDirectory() === false
    );
  }
}
