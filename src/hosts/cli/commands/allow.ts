import type { Command } from "commander";
import { allow } from "../../../app/operations/allowing.ts";
import { inProject, nonEmpty, subcommand } from "../command.ts";
import { issueTextLines } from "../views/issue-text.ts";

export function register(program: Command): void {
  subcommand(
    program,
    "allow <id>",
    "read an issue that someone without write access wrote, and let agents run it",
    'allow "github:acme/app#12"',
  )
    .option("--text <digest>", "allow it, if its text is still the one that was shown with this digest", nonEmpty)
    .action(
      inProject(async ({ client, out }, id: string, { text }: { text?: string }) => {
        const issue = await client.call(allow, { id, text });
        out.result(issue, () => issueTextLines(issue));
      }),
    );
}
