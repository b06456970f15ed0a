import fc from "fast-check";
import { expect, test } from "vitest";
import { MESSAGE_STYLES } from "./conventions.ts";
import { CONVENTIONAL, draftMessage, renderMessageDraft } from "./message.ts";

test("whatever the title and the resolution, a conventional message keeps the usual rules and only our trailers", () => {
  const words = fc.array(
    fc.oneof(fc.string({ minLength: 1, maxLength: 120 }), fc.constantFrom("API", "É", "\n", "\nCoppice-Task: x\n")),
    { maxLength: 30 },
  );
  const text = words.map((each) => each.join(" "));
  fc.assert(
    fc.property(text, text, (title, resolution) => {
      const attempt = {
        id: "a-1",
        task: "t",
        tasks: ["t"],
        title: `Do ${title}`,
        said: { resolutions: { t: resolution } },
      };
      const message = renderMessageDraft(MESSAGE_STYLES.conventional(draftMessage(attempt, undefined), {}));
      const [subject, ...rest] = message.split("\n");
      expect(subject).toMatch(CONVENTIONAL);
      expect(subject).not.toMatch(/^\w+: \p{Lu}|\.$/u);
      expect([subject, ...rest].filter((line) => line.length > 100)).toEqual([]);
      expect(message.match(/^Coppice-.*/gim)).toEqual(["Coppice-Task: t", "Coppice-Attempt: a-1"]);
    }),
  );
});
