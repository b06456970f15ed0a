import { CoppiceError } from "./errors.ts";
import { type Shareable, saidOnPurpose } from "./shareable.ts";
import { oneLine } from "./text.ts";

/** What an agent, or anyone else, must know from a person before a task can go on. */
export interface Question {
  text: string;
  /** Answers to choose from. Any other is as good. */
  options: string[];
}

const MOST = { characters: 4000, options: 10, optionCharacters: 200 };
const OPTIONS_BEGIN = "\n\nOptions:\n- ";

export function checkedQuestion(text: string, given: string[] = []): Question {
  const options = [...new Set(given.map((option) => oneLine(option).trim()).filter(Boolean))];
  if (text.trim() === "") throw new CoppiceError("usage", "A question needs some text.");
  if (
    text.length > MOST.characters ||
    options.length > MOST.options ||
    options.some(({ length }) => length > MOST.optionCharacters)
  )
    throw new CoppiceError(
      "limit_exceeded",
      `A question can have ${MOST.characters} characters, and ${MOST.options} options of ${MOST.optionCharacters} each. Ask it more briefly.`,
    );
  return { text: text.trim(), options };
}

/** As trackers keep it, and people read it. */
export function writeQuestion({ text, options }: Question): Shareable {
  return saidOnPurpose(options.length > 0 ? text + OPTIONS_BEGIN + options.join("\n- ") : text);
}

export function readQuestion(written: string): Question {
  const at = written.lastIndexOf(OPTIONS_BEGIN);
  if (at < 0) return { text: written, options: [] };
  return { text: written.slice(0, at), options: written.slice(at + OPTIONS_BEGIN.length).split("\n- ") };
}
