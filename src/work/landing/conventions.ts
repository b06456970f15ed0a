import { git } from "../../platform/git/git.ts";
import { CONVENTIONAL, type MessageDraft } from "./message.ts";

/** What a repository's recent commits and its branch show of how messages are written there. */
export interface Habits {
  isConventional: boolean;
  /** The commonest scope, as in `fix(parser):`. */
  scope: string | undefined;
  /** Such as `APP-12`, from the branch's name. */
  ticket: string | undefined;
  /** What the last subject begins with, such as `[core] ` or `parser: `. */
  prefix: string | undefined;
  signOff: string;
}

type MessageStyle = (draft: MessageDraft, habits: Habits) => MessageDraft;

const RECENT_COMMITS = 50;
const LINE_CHARACTERS = 72;
const TYPES: [RegExp, string][] = [
  [/^(fix|mend|repair|correct|resolve|prevent|stop|handle)\b/i, "fix"],
  [/^(document|docs?)\b|\b(readme|documentation|changelog)\b/i, "docs"],
  [/^(refactor|rename|extract|simplify|move|split|tidy|clean)\b/i, "refactor"],
  [/^(test|cover)\b|^(add|write) (a |more |unit )*tests?\b/i, "test"],
  [/^(bump|upgrade|pin|remove|delete)\b/i, "chore"],
];

const conventional: MessageStyle = (draft) => withSubject(draft, conventionalSubject(draft), LINE_CHARACTERS);

/** In the order in which they are offered to a hook that refuses the first choice. */
export const MESSAGE_STYLES = {
  plain: (draft) => draft,
  conventional,
  wrapped: (draft) =>
    withSubject(
      draft,
      draft.subject.replace(/^./, (first) => first.toUpperCase()),
      50,
    ),
  lowerCase: (draft) => withSubject(draft, conventionalSubject(draft).toLowerCase(), 50),
  scoped: (draft, { scope = "core" }) =>
    withSubject(
      draft,
      conventionalSubject(draft).replace(/^(\w+)(\([^)]*\))?/, (_, type) => `${type}(${scope})`),
      LINE_CHARACTERS,
    ),
  sentenceCase: (draft) =>
    withSubject(
      draft,
      conventionalSubject(draft).replace(/(?<=: )./, (first) => first.toUpperCase()),
      LINE_CHARACTERS,
    ),
  ticket: (draft, { ticket }) => (ticket ? withSubject(draft, `${ticket}: ${draft.subject}`, LINE_CHARACTERS) : draft),
  prefixed: (draft, { prefix = "" }) => withSubject(draft, prefix + draft.subject, LINE_CHARACTERS),
  signedOff: (draft, { signOff }) => ({ ...draft, trailers: [...draft.trailers, signOff] }),
  conventionalSignedOff: (draft, habits) => ({
    ...conventional(draft, habits),
    trailers: [...draft.trailers, habits.signOff],
  }),
  bare: (draft) => ({ ...draft, subject: "chore: complete a task", body: "" }),
} satisfies Record<string, MessageStyle>;

export type StyleName = keyof typeof MESSAGE_STYLES;

export async function readHabits(root: string, target: string, tip: string): Promise<Habits> {
  const [log, identity] = await Promise.all([
    git(root, ["rev-list", "--no-merges", `-${RECENT_COMMITS}`, "--no-commit-header", "--format=%s", tip, "--"]),
    git(root, ["var", "GIT_COMMITTER_IDENT"]),
  ]);
  const subjects = log.split("\n");
  const matches = subjects.map((subject) => CONVENTIONAL.exec(subject)).filter((match) => match !== null);
  const scopes = matches.flatMap(([, , scope]) => scope ?? []);
  const count = (scope: string) => scopes.filter((each) => each === scope).length;
  return {
    isConventional: matches.length > subjects.length / 2,
    scope: scopes.toSorted((a, b) => count(b) - count(a))[0],
    ticket: /[A-Z][A-Z\d]+-\d+/.exec(target)?.[0],
    prefix: /^(\[[^\]]+\]:? |[\w./-]+: |:\w+: )/.exec(subjects[0] ?? "")?.[0],
    signOff: `Signed-off-by: ${identity.replace(/> .*/, ">")}`,
  };
}

function conventionalSubject({ subject, kind }: MessageDraft): string {
  if (CONVENTIONAL.test(subject)) return subject;
  const type =
    kind === "bug"
      ? "fix"
      : kind === "chore"
        ? "chore"
        : (TYPES.find(([pattern]) => pattern.test(subject))?.[1] ?? "feat");
  // The rules forbid a capital at the start, and `aPI` would be no better than `API`.
  return `${type}: ${subject.replace(/^\P{L}*\p{Lu}+/u, (start) => start.toLowerCase())}`;
}

/** A subject that has to be cut is given whole in the body. */
function withSubject(draft: MessageDraft, whole: string, most: number): MessageDraft {
  const [subject = ""] = wrapLine(whole, most);
  const body = [subject.length < whole.length && draft.subject, draft.body].filter(Boolean).join("\n\n");
  return {
    ...draft,
    subject: subject.replace(/[\s.,;:]+$/, ""),
    body: body
      .split("\n")
      .flatMap((line) => wrapLine(line, LINE_CHARACTERS))
      .join("\n"),
  };
}

function wrapLine(line: string, width: number): string[] {
  if (line.length <= width) return [line];
  return line.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S{1,${width}}`, "gu")) ?? [""];
}
