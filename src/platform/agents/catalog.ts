import { CoppiceError } from "../../model/errors.ts";
import { requireProgram } from "../process/installed.ts";
import type { AcpProgram } from "./acp/program.ts";
import { type Agent, type PermissionPolicy, resultOfError } from "./agent.ts";
import { execAgent } from "./exec.ts";
import { PRESETS } from "./presets.ts";

/** A program that speaks the Agent Client Protocol, or a shell command. */
export type AgentDefinition = { command: string[]; env?: Record<string, string> } | { exec: string };

/** A custom program under a preset's name is taken to be that agent, started in another way. */
export function findAgent(
  name: string,
  custom: Record<string, AgentDefinition> = {},
  { permissions = "worktree" }: { permissions?: PermissionPolicy } = {},
): Agent {
  const definition = Object.hasOwn(custom, name) ? custom[name] : undefined;
  const preset = PRESETS.get(name);
  if (definition && "exec" in definition) return execAgent(definition.exec, name);
  if (definition) {
    const advice = `Install it, or correct agents.${name}.command in the settings.`;
    return acpAgent(
      name,
      { ...preset, ...definition, env: { ...preset?.env, ...definition.env } },
      permissions,
      advice,
    );
  }
  if (preset) return acpAgent(name, preset, permissions, `Install it with: npm install -g ${preset.package}`);
  const names = [...new Set([...PRESETS.keys(), ...Object.keys(custom)])].join(", ");
  throw new CoppiceError(
    "usage",
    `There is no agent "${name}". Choose from ${names}, or add it to agents in the settings.`,
  );
}

function acpAgent(name: string, program: AcpProgram, policy: PermissionPolicy, advice: string): Agent {
  return {
    name,
    hasOwnSandbox: program.confinedMode !== undefined && program.asking?.[policy]?.mode !== program.confinedMode,
    checkInstalled: () => requireProgram(program.command[0] ?? "", advice, program.env),
    run: (request) =>
      import("./acp/turn.ts").then(({ takeTurn }) => takeTurn(program, policy, request)).catch(resultOfError),
  };
}
