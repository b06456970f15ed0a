/** The targets of a Makefile or justfile, each with what it depends on and the lines that it runs. */
export interface RecipeBook {
  targets: Map<string, { needs: string[]; lines: string[] }>;
  variables: Map<string, string>;
}

/** These change how every recipe runs. */
export const GLOBAL_VARIABLES = ["SHELL", ".SHELLFLAGS", "MAKEFLAGS", "shell"];

export function parseRecipes(text: string, tool: "make" | "just"): RecipeBook {
  const book: RecipeBook = { targets: new Map(), variables: new Map() };
  let current: { needs: string[]; lines: string[] }[] = [];
  for (const line of text.replaceAll("\\\n", " ").split("\n")) {
    if (/^\s*(#|$)/.test(line)) continue;
    const [, variable, value = ""] = /^(?:export |override |set )?([\w.-]+)\s*[:?+!]*=(.*)/.exec(line) ?? [];
    const [, names, needs = "", inline] = /^@?([^\s:][^:]*)::?([^;#]*)(?:;(.*))?/.exec(line) ?? [];
    if (/^\s/.test(line)) for (const target of current) target.lines.push(line.trim());
    else if (variable) book.variables.set(variable, `${book.variables.get(variable) ?? ""} ${value.trim()}`.trim());
    else if (names) {
      // In a justfile, the words after the name are parameters.
      current = wordsOf(names)
        .slice(0, tool === "just" ? 1 : undefined)
        .map((name) => {
          const target = book.targets.get(name) ?? { needs: [], lines: [] };
          target.needs.push(...wordsOf(needs));
          if (inline) target.lines.push(inline.trim());
          book.targets.set(name, target);
          return target;
        });
    }
  }
  return book;
}

/** A recipe's line with the variables that the file sets filled in, leaving out lists of files. */
export function expandRecipe(line: string, { variables }: RecipeBook): string {
  let text = line.replace(/^@/, "");
  for (let depth = 0; depth < 4 && text.length < 10_000; depth++) {
    text = text.replace(/\$[({]([\w.]+)[)}]|\{\{ *(\w+) *\}\}/g, (all, make, just) => {
      const value = make === "MAKE" ? "make" : variables.get(make ?? just);
      return value === undefined || /^(\S+\.[a-z]{1,3}\s*)+$/.test(value.slice(0, 60).replace(/\s+\S*$/, ""))
        ? all
        : value;
    });
  }
  return text;
}

function wordsOf(text: string): string[] {
  return text.split(/\s+/).filter(Boolean);
}
