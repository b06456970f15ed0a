import { existsSync } from "node:fs";
import { join } from "node:path";
import picomatch from "picomatch";
import type { Settings } from "../../project/settings.ts";
import { nodeSteps } from "./node.ts";
import { borrowedEnvironment, pythonPlan } from "./python.ts";
import { EVERYTHING, oneOfFiles, type SetupPlan, type Site, stepsOnly } from "./step.ts";

export type SetupSettings = Pick<Settings, "setup" | "setupInputs" | "verify">;

const FLAGS = String.raw`( +-[\w=-]+)*`;
const NODE_INSTALL = new RegExp(`^(npm (ci|install|i)|(pnpm|bun) (install|i)|yarn( install)?)${FLAGS}$`);
const OTHER_INSTALL = new RegExp(
  String.raw`^((poetry|bundle) install|uv sync|go mod download|cargo fetch|git submodule update|(python3? -m )?pip3? install( +-q)?( +(-r [\w./-]+|-e \S+))+)${FLAGS}$`,
);
/** Files whose change is likely to outdate what a plain install put in place. */
const MANIFEST =
  /(^|\/)([\w.-]*[.-]lock(\.\w+|b)?|go\.(mod|sum)|Cargo\.toml|pyproject\.toml|setup\.(py|cfg)|requirements[\w.-]*\.txt|Gemfile|[\w.-]+\.gemspec|\.gitmodules)$/;

/** The user's own `setup`, or else what the lock files and manifests in these folders call for. */
export function planSetupOf(site: Site, folders: string[], { setup, setupInputs }: SetupSettings): SetupPlan {
  const plans =
    setup === undefined
      ? folders.flatMap((folder) => detectedPlans(site, folder))
      : [borrowedEnvironment(site, "", false), givenPlan(site, setup, setupInputs)];
  const present = plans.filter((plan) => plan !== undefined);
  // The top of the repository comes first, and its environment is the one that is active.
  const { bins = [], env = {} } = present.find(({ bins }) => bins.length > 0) ?? {};
  return {
    steps: present.flatMap(({ steps }) => steps),
    bins,
    env: Object.assign({}, ...present.map((plan) => plan.env), env),
  };
}

/** A command that may build the project is run again for every commit. */
function givenPlan(site: Site, command: string, inputs: string[]): SetupPlan {
  const step = { name: command, command, folder: "" };
  const isListed = picomatch(
    inputs.flatMap((pattern) => [pattern, `${pattern}/**`]),
    { dot: true },
  );
  if (inputs.length > 0) return stepsOnly({ ...step, dependsOn: (path) => isListed(path) });
  if (NODE_INSTALL.test(command)) return stepsOnly(...nodeSteps(site, "", command));
  const isPlain = command.split(/\s*&&\s*/).every((part) => OTHER_INSTALL.test(part));
  return stepsOnly({
    ...step,
    dependsOn: isPlain ? (path) => MANIFEST.test(path) || command.includes(path) : EVERYTHING,
  });
}

function detectedPlans(site: Site, folder: string): (SetupPlan | undefined)[] {
  const has = (file: string) => site.files.has(folder + file);
  return [
    has("package.json") ? stepsOnly(...nodeSteps(site, folder)) : undefined,
    folder === "" || ["pyproject.toml", "setup.py", "requirements.txt"].some(has)
      ? pythonPlan(site, folder)
      : undefined,
    has("Gemfile") && site.has("bundle") ? bundlerPlan(site, folder) : undefined,
    has("composer.json") && site.has("composer") ? composerPlan(folder) : undefined,
  ];
}

/** Gems go where the user's do: beside the project if theirs are there, and otherwise with their Ruby. */
function bundlerPlan({ root, files }: Site, folder: string): SetupPlan {
  const frozen = files.has(`${folder}Gemfile.lock`) ? "BUNDLE_FROZEN=true " : "";
  const step = {
    name: "bundle install",
    folder,
    command: `bundle check || ${frozen}bundle install`,
    dependsOn: (path: string) => path.startsWith(folder) && /(Gemfile(\.lock)?|\.gemspec)$/.test(path),
  };
  return {
    ...stepsOnly(step),
    env: existsSync(join(root, folder, "vendor/bundle")) ? { BUNDLE_PATH: "vendor/bundle" } : {},
  };
}

/** The class map lists the project's own files, so it is made again for each commit. */
function composerPlan(folder: string): SetupPlan {
  const install = "composer install --no-interaction --no-progress";
  return stepsOnly(
    {
      name: "composer install",
      command: install,
      folder,
      dependsOn: oneOfFiles(folder, "composer.json", "composer.lock"),
      outputs: [`${folder}vendor/`],
      download: {
        command: `${install} --no-scripts --no-plugins --no-autoloader`,
        files: ["composer.json", "composer.lock", "auth.json"].map((name) => folder + name),
      },
    },
    {
      name: "composer dump-autoload",
      command: "composer dump-autoload --no-interaction",
      folder,
      dependsOn: EVERYTHING,
    },
  );
}
