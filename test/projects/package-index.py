"""Serves a Python package index on loopback, from the folder that is named, and prints its address.

It has this Python's own pytest and setuptools, and a few made-up packages, so the tests need no PyPI.
Under /private/ it serves the same, to the user `me` with the password `planted-login`.
"""

import base64, functools, http.server, importlib.metadata, pathlib, re, site, sys, zipfile

index = pathlib.Path(sys.argv[1])
installed = pathlib.Path(site.getsitepackages()[0])


def add_wheel(name, version, files):
    info = f"{name}-{version}.dist-info"
    files = {f"{info}/{path[1:]}" if path[0] == "/" else path: data for path, data in files.items()}
    files[f"{info}/WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
    (index / name).mkdir()
    with zipfile.ZipFile(index / name / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        for path, data in files.items():
            wheel.writestr(path, data)


for name, *others in [["pytest", "_pytest", "py.py"], ["pluggy"], ["iniconfig"], ["packaging"], ["pygments"], ["setuptools", "_distutils_hack"]]:
    package = importlib.metadata.distribution(name)
    paths = [path for top in [name, *others] for path in [installed / top, *(installed / top).rglob("*")]]
    files = {str(path.relative_to(installed)): path.read_bytes() for path in paths if path.is_file() and path.suffix != ".pyc"}
    # A lock file covers every platform, so what only the others need is left out.
    metadata = package.read_text("METADATA") or package.read_text("PKG-INFO")
    files["/METADATA"] = re.sub(r"(?m)^Requires-Dist: .*;.*\n", "", metadata)
    files["/entry_points.txt"] = package.read_text("entry_points.txt") or ""
    add_wheel(name, package.version, files)

for name, value in {"two": 2, "ten": 10, "sixty": 60}.items():
    add_wheel(name, "1.0", {f"{name}.py": f"VALUE = {value}\n", "/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n"})


class Handler(http.server.SimpleHTTPRequestHandler):
    def send_head(self):
        if self.path.startswith("/private/"):
            if self.headers["Authorization"] != "Basic " + base64.b64encode(b"me:planted-login").decode():
                return self.send_error(401)
            self.path = self.path.removeprefix("/private")
        return super().send_head()


server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=index))
print(f"http://127.0.0.1:{server.server_port}/", flush=True)
server.serve_forever()
