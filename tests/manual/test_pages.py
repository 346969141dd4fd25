"""What the pages name is still there: files, headings, functions and messages."""
import errno
import os
import re
import unittest

from harness import SOURCE

PAGES = {page: page.read_text() for page in [*SOURCE.glob("*.md"), *SOURCE.glob("docs/*.md")]}


def code_spans(text: str) -> list[str]:
    return re.findall(r"`([^`\n]+)`", text)


def anchors(text: str) -> set[str]:
    return {re.sub(r"[^-\w ]", "", heading).lower().replace(" ", "-") for heading in re.findall(r"(?m)^#+ (.*)", text)}


def strings_of_the_code() -> set[str]:
    """The C strings, each joined into one, and the C library's own messages."""
    code = "".join(file.read_text() for directory in ("lib", "cli") for file in SOURCE.glob(f"{directory}/**/*.c"))
    strings = re.findall(r'"((?:\\.|[^"\n])*)"', re.sub(r'"\s*\n\s*"', "", code))
    return {*strings, *map(os.strerror, errno.errorcode)}


def can_be_said(text: str, strings: set[str]) -> bool:
    """Whether it is part of a string, or one string in the place of another's %s."""
    return any(text in string or string in text and text.replace(string, "%s") in strings for string in strings)


class Pages(unittest.TestCase):
    def test_links_lead_somewhere(self):
        for page, text in PAGES.items():
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name}: {path}")
                if anchor:
                    self.assertIn(anchor, anchors(target.read_text()), page.name)

    def test_the_readme_leads_to_each_page(self):
        for page in PAGES.keys() - {SOURCE / "README.md"}:
            self.assertIn(f"]({page.relative_to(SOURCE)})", PAGES[SOURCE / "README.md"])

    def test_files_and_functions_exist(self):
        headers = "".join(header.read_text() for header in (SOURCE / "include").rglob("*.h"))
        for page, text in PAGES.items():
            for span in code_spans(text):
                if re.fullmatch(r"(bench|build-aux|cli|examples|include|lib|man|tests)/[-\w./]*", span):
                    self.assertTrue((SOURCE / span).exists(), f"{page.name}: {span}")
                if re.fullmatch(r"test_\w+\.(c|py)", span):
                    self.assertTrue(list(SOURCE.glob(f"tests/*/{span}")), f"{page.name}: {span}")
            names = set(re.findall(r"\b(?:nfsc|NFSC)_\w+\b(?!\*|\(3)", text))
            self.assertEqual(names - set(re.findall(r"\w+", headers)), set(), page.name)

    def test_quoted_messages_exist(self):
        cells = re.findall(r"(?m)^\| (.*?) \|", PAGES[SOURCE / "docs/troubleshooting.md"])
        parts = [part.strip() for message in code_spans("".join(cells)) for part in message.split("…")]
        self.assertGreater(len(parts), 50)
        strings = strings_of_the_code() - {"", "%s"}
        self.assertEqual([part for part in parts if not can_be_said(part, strings)], [])
