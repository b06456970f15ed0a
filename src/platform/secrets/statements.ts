/** The parts of an operation's input, or a tool's, whose words are kept with a task. A tool takes any spelling of a name. */
const STATED = /^(title|description|message|text|note|resolution|feedback|(add)?labels|verify|question|options)$/;

/** The input of an agent's call, with secrets taken out of what it says. Ids and paths stay as they are. */
export async function inputWithoutSecrets(root: string, input: unknown): Promise<unknown> {
  const texts: string[] = [];
  reworded(input, (text) => {
    texts.push(text);
    return text;
  });
  if (texts.length === 0) return input;
  const { secretRemover } = await import("./secrets.ts");
  return reworded(input, await secretRemover(root, texts));
}

function reworded(value: unknown, reword: (text: string) => string, isStated = false): unknown {
  if (typeof value === "string") return isStated ? reword(value) : value;
  if (Array.isArray(value)) return value.map((item) => reworded(item, reword, isStated));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [
      key,
      reworded(inner, reword, STATED.test(key.toLowerCase().replace(/[^a-z]/g, ""))),
    ]),
  );
}
