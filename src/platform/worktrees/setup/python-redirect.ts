import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/**
 * Python that runs as the interpreter starts, after it has read its `.pth` files. However the user's project is
 * installed, its code is then imported from the worktree, and never from their checkout.
 */
const REDIRECT = `
def _redirect(checkouts, worktree):
    import importlib.machinery as machinery, json, os, sys

    def within(path, folder):
        return path == folder or path.startswith(folder + os.sep)

    def moved(path):
        if not isinstance(path, str) or not os.path.isabs(path):
            return path
        real = os.path.realpath(path)
        installed = [worktree, os.path.realpath(sys.prefix), os.path.realpath(sys.base_prefix)]
        if "-packages" in real or any(within(real, folder) and not any(within(c, folder) for c in checkouts) for folder in installed):
            return path
        for checkout in checkouts:
            if within(real, checkout):
                there = worktree + real[len(checkout):]
                link_tree = there.find("/build/__editable__")
                return there if link_tree < 0 else sources_of(there[:link_tree])
        return path

    def sources_of(project):
        return os.path.join(project, "src") if os.path.isdir(os.path.join(project, "src")) else project

    class Redirected:
        def __init__(self, finder):
            self.finder = finder

        def __getattr__(self, name):
            return getattr(self.finder, name)

        def find_spec(self, name, path=None, target=None):
            spec = self.finder.find_spec(name, path, target)
            if spec is None or moved(spec.origin) == spec.origin:
                return spec
            from importlib.util import spec_from_file_location
            return spec_from_file_location(name, moved(spec.origin)) if os.path.exists(moved(spec.origin)) else None

    def copies_in(folder):
        for name in os.listdir(folder):
            origin = os.path.join(folder, name, "direct_url.json")
            if name.endswith(".dist-info") and os.path.exists(origin):
                with open(origin) as file:
                    source = json.load(file)
                if source.get("url", "").startswith("file://") and "dir_info" in source and not source["dir_info"].get("editable"):
                    from urllib.parse import unquote
                    project = unquote(source["url"][len("file://"):])
                    if moved(project) != project:
                        yield sources_of(moved(project))

    # Python passes over a folder that is not there, and the sandbox hides the checkout.
    def hidden_in(folder):
        for name in sorted(os.listdir(folder)):
            if name.endswith(".pth"):
                with open(os.path.join(folder, name), errors="replace") as file:
                    yield from (moved(line) for line in file.read().splitlines() if moved(line) != line and line not in sys.path)

    paths = []
    for path in sys.path:
        is_site = path.endswith("-packages") and os.path.isdir(path)
        paths += [*copies_in(path), moved(path), *hidden_in(path)] if is_site else [moved(path)]
    sys.path[:] = paths

    usual = (machinery.BuiltinImporter, machinery.FrozenImporter, machinery.PathFinder)
    sys.meta_path[:] = [f if f in usual or not hasattr(f, "find_spec") or "distutils" in repr(f).lower() else Redirected(f) for f in sys.meta_path]
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            for folders in getattr(module, "NAMESPACES", {}).values():
                folders[:] = map(moved, folders)
            mapping = getattr(module, "MAPPING", {})
            mapping.update({package: moved(path) for package, path in mapping.items()})
`;

/** Only one module of this name is imported, so it passes on to the one that it hides. */
const SITE_CUSTOMIZE = `
import importlib.machinery, importlib.util, os, sys
_here = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [path for path in sys.path if os.path.abspath(path) != _here]
with open(os.path.join(_here, "redirect.py")) as _file:
    exec(_file.read(), {})
_hidden = importlib.machinery.PathFinder.find_spec("sitecustomize")
if _hidden:
    _hidden.loader.exec_module(importlib.util.module_from_spec(_hidden))
`;

/** Writes a folder for `PYTHONPATH`, and returns the script in it that does the redirecting. */
export function writePythonRedirect(folder: string, checkouts: string[], worktree: string): string {
  const script = join(folder, "redirect.py");
  mkdirSync(folder, { recursive: true });
  writeFileSync(script, `${REDIRECT}\n_redirect(${JSON.stringify(checkouts)}, ${JSON.stringify(worktree)})\n`);
  writeFileSync(join(folder, "sitecustomize.py"), SITE_CUSTOMIZE);
  return script;
}
