/** An id that Coppice made up, where it is not part of a path. One that a person chose reads well as it is. */
export const MADE_UP_ID = /(?<![\w/.-])t-[\da-z]{8}(?![\w/-]|\.\w)/g;

/** Commands with no counterpart on the board are still worth naming. */
const COMMAND = /"coppice (?!(doctor|sync|init|check|take|allow|clean)\b[^"-]*")[^"]*"/;
const FLAG = /(^|\s)--[a-z]/;

/** Words that were written for a terminal, without the advice to type what the board has a button for. */
export function forTheBoard(message: string): string {
  const lines = message
    .replace(
      /Say who (does the work|plans): --agent.*/,
      'Name an agent in .coppice/config.yaml, as in "agent: claude".',
    )
    .split("\n");
  // Any lines after the first may be a check's output, and are not Coppice's to reword.
  const reworded = lines.map((line, index) => (index === 0 || COMMAND.test(line) ? reword(line) : line));
  return reworded.join("\n").trim() || message;
}

function reword(line: string): string {
  const sentences = line.split(/(?<=\.) (?=["A-Z])/).flatMap((sentence) => {
    const shorter = isAdvice(sentence) ? sentence.replace(/, or [^,]*$/, ".") : sentence;
    return isAdvice(shorter) ? [] : shorter;
  });
  return sentences
    .join(" ")
    .replaceAll("is in_progress", "is in progress")
    .replaceAll("is review", "is in review")
    .replace(/\b([\da-f]{10})[\da-f]{30,54}\b/g, "$1");
}

function isAdvice(sentence: string): boolean {
  const ours = sentence.replace(/`[^`]*`/g, "");
  return COMMAND.test(ours) || FLAG.test(ours);
}
