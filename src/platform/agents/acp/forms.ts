import type { Question } from "../../../model/question.ts";
import { keepHead } from "../../../model/text.ts";

interface Choice {
  const?: unknown;
  title?: string;
}

interface Field {
  title?: string;
  description?: string;
  enum?: unknown[];
  oneOf?: Choice[];
  items?: Field & { anyOf?: Choice[] };
}

export interface Form {
  message?: string;
  requestedSchema?: { properties?: Record<string, Field> };
}

/** A form as one question. If just one of its fields has choices, those are the options. */
export function questionIn({ message = "", requestedSchema }: Form): Question {
  const fields = Object.entries(requestedSchema?.properties ?? {})
    // Beside a choice, Claude Code puts a field for any other answer.
    .filter(([name]) => !name.endsWith("_custom"))
    .map(([name, field]) => ({ asks: field.description ?? field.title ?? name, choices: choicesOf(field) }));
  const [only] = fields.length === 1 ? fields : [];
  const lines = only
    ? []
    : fields.map(({ asks, choices }) => `- ${asks}${choices.length > 0 ? ` (${choices.join(" / ")})` : ""}`);
  return {
    text: keepHead([message || only?.asks, ...lines].join("\n"), 3000),
    options: (only?.choices ?? []).slice(0, 10).map((choice) => choice.slice(0, 200)),
  };
}

function choicesOf(field: Field): string[] {
  const { enum: values, oneOf } = field.items ?? field;
  return (oneOf ?? field.items?.anyOf)?.map((choice) => choice.title ?? `${choice.const}`) ?? values?.map(String) ?? [];
}
