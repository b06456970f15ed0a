import { suggestion } from "../../../model/text.ts";
import { requireSettings, type Settings } from "../../../platform/project/settings.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import type { Opened, Opening } from "../adapter.ts";
import { idIn } from "../ids.ts";
import type { Patience } from "./client.ts";
import type { Discussion, Issue, Service } from "./service.ts";
import { HostedTracker } from "./tracker.ts";

export async function openHosted<I extends Issue, Detail extends I & Discussion>(
  { root, warn }: Workspace,
  format: string,
  { name, area, labels, closesOnMerge, signal }: Opening,
  connect: (patience: Patience, settings: Settings) => Promise<Service<I, Detail>>,
): Promise<Opened> {
  const settings = requireSettings(root);
  const service = await connect({ backoffMs: settings.backoff, signal, warn }, settings);
  const onWithheld = (id: string, outsiders: string[]) =>
    warn(
      `${id} has text by ${outsiders.join(" and ")}, without write access, so it waits. Next: ${suggestion("allow", id)}`,
    );
  const tracker = new HostedTracker(service, {
    ...{ closesOnMerge, pollMs: settings.poll, warn },
    labelled: area !== undefined && labels.length > 0 ? { area, labels } : undefined,
    // Only a run has a signal. One that watches prints no summary, so it says this as it goes.
    onWithheld: signal && onWithheld,
  });
  return { tracker, root: name === undefined ? null : idIn(format, name) };
}
