const CUT = /(?<=\n)\[\d+ more characters cut]\n$/;

/** Each file's share of a diff by git. Only a line feed ends a line, whatever else the files hold. */
export function filesInDiff(diff: string): string[] {
  return diff.split(/(?<=\n)(?=diff --git )/);
}

/** A file's diff with only its heading, and a remark on how much is left out. */
export function withoutLines(file: string): string {
  const heading = file.slice(0, file.indexOf("\n@@ ") + 1);
  return heading === "" ? file : `${heading}[${file.length - heading.length} more characters cut]\n`;
}

/** The heading of a file that `withoutLines` has cut. */
export function headingIfCut(file: string): string | undefined {
  return CUT.test(file.slice(-60)) ? file.replace(CUT, "") : undefined;
}
