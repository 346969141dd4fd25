"""Python's sdist, the wheel of it, and that in a virtual environment with no library beside it."""
from installed import PYTHON, RELEASE, TARBALL, VERSION, Installed, defined_in, run, scratch


class Wheel(Installed):
    def test_the_wheel_of_the_sdist_holds_all_that_it_needs(self):
        root = scratch()
        run("tar", "-xf", TARBALL, cwd=root)
        run(PYTHON, "-m", "build", "--no-isolation", "--outdir", root, root / RELEASE / "python")
        [wheel] = root.glob(f"nfsclient-{VERSION}-cp39-abi3-*.whl")
        run(PYTHON, "-m", "venv", "--system-site-packages", "--without-pip", root / "venv")
        run(root / "venv/bin/python", "-m", "pip", "install", "--no-index", "--no-compile", wheel)
        self.assert_python_works(f"{root}/venv/bin/python", {})
        [package] = root.glob("venv/lib/*/site-packages/nfsclient")
        self.assertTrue((package / "py.typed").exists())
        self.assertNotIn("libnfsclient", run("readelf", "--dynamic", package / "_native.abi3.so"))
        self.assertEqual([name for name in defined_in(package / "_native.abi3.so", "--dynamic")
                          if not name.startswith("glue_")], ["PyInit__native"])
