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
