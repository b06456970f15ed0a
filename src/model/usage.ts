/** A figure is absent when the agent does not report it. */
export interface Usage {
  inputTokens?: number;
  outputTokens?: number;
  costUsd?: number;
}

export function totalUsage(usages: Usage[]): Usage {
  const total: Usage = {};
  for (const usage of usages) {
    for (const key of ["inputTokens", "outputTokens", "costUsd"] as const) {
      if (usage[key] !== undefined) total[key] = (total[key] ?? 0) + usage[key];
    }
  }
  return total;
}

export function describeUsage({ inputTokens, outputTokens, costUsd }: Usage): string {
  const count = (tokens = 0) => tokens.toLocaleString("en");
  const tokens =
    (inputTokens ?? outputTokens) !== undefined && `${count(inputTokens)} tokens in, ${count(outputTokens)} out`;
  return [tokens, costUsd !== undefined && `$${costUsd.toFixed(costUsd < 1 ? 4 : 2)}`].filter(Boolean).join(", ");
}
