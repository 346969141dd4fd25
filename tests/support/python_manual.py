"""The examples of docs/python.md."""
import re

from harness import SOURCE

NEEDS = "lock(", "import pandas"


def examples(export: str, needing: str | None) -> list[str]:
    """Those that need one of NEEDS, or none of them, for a directory at the URL `export` in place of the server."""
    host, _, path = export.removeprefix("nfs://").partition("/")
    scripts = [script.replace("//filer/", f"//{host}/{path}/").replace('"/data', f'"/{path}/data')
               .replace('"filer"', f'"{host}"')
               for script in re.findall(r"(?s)```python\n(.*?)```", (SOURCE / "docs/python.md").read_text())]
    chosen = [script for script in scripts if next((need for need in NEEDS if need in script), None) == needing]
    assert chosen
    return chosen
