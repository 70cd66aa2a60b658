"""The examples in the README and docs/ work as they are shown, and the links lead somewhere.

A `console` block is a transcript, and each `trine` line of an `sh` block must succeed. An `asm`
block is saved under the name in its first comment, or else must run. A `c` block must compile. The
debugger's transcript and screen have their tests in tests/debug.
"""
import os
import re
import shutil
import unittest

from support import ROOT, TRINE, FolderTest, compile_with_library, output_of, run

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RUNS_TRINE = r"(?:build/)?trine (?!debug|.*--gdb)"
EXCHANGE = rf"(?m)^\$ ({RUNS_TRINE}.*)\n((?:(?!\$ ).*\n)*)"
# The names in the outer block are those that a fragment may take for granted.
C_PROGRAM = """#include <stdio.h>
#include <trine/a64.h>
#include <trine/riscv.h>
#include <trine/trine.h>
int main(void) {
  TrineEmitter *e = NULL;
  TrineLabel table = trine_new_label(e), cases[] = {table};
  size_t case_count = 1;
  %s
}
"""


def blocks(language):
    found = [(page.name, text) for page in PAGES
             for text in re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())]
    assert found, language
    return found


def anchors(page):
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
            for title in re.findall(r"(?m)^#+ (.*)", page.read_text())}


class DocumentsTest(FolderTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        shutil.copy(ROOT / "examples/a64/hello.s", self.folder / "submission.s")
        (self.folder / "build").symlink_to(TRINE.parent)

    def shell(self, command):
        path = f"PATH={TRINE.parent}{os.pathsep}{os.environ['PATH']}"
        return run("env", path, "sh", "-c", f"exec 2>&1\n{command}", cwd=self.folder)

    def test_transcripts(self):
        for page, text in blocks("console"):
            for command, shown in re.findall(EXCHANGE, text):
                with self.subTest(page=page, command=command):
                    self.assertEqual(self.shell(command).stdout.decode(), shown)

    def test_programs_and_commands(self):
        commands = []
        for page, text in blocks("asm"):
            name = re.match(r"(?:;|//|#) (\w+\.\w+)\n", text)
            path = self.write(name[1] if name else f"program{len(commands)}.s", text)
            commands.append((page, f"trine {path.name}"))
        for page, text in blocks("sh"):
            commands += [(page, line) for line in re.findall(rf"(?m)^{RUNS_TRINE}.*", text)]
        for page, command in commands:
            with self.subTest(page=page, command=command):
                done = self.shell(command)
                self.assertEqual(done.returncode, 0, done.stdout)

    def test_c_fragments_compile_and_link(self):
        source = C_PROGRAM % "".join("{\n%s}\n" % text for _, text in blocks("c"))
        compile_with_library(self.folder / "fragments", self.write("fragments.c", source),
                             "-Werror=implicit-function-declaration",
                             "-Werror=incompatible-pointer-types")

    def test_options_exist(self):
        known = (output_of(TRINE, "--help") + output_of(TRINE, "as", "--help")).decode()
        for name in ("command-line", "dialects", "inspecting", "debugging", "sandbox", "ucpu"):
            text = (ROOT / "docs" / f"{name}.md").read_text().split("## Code CIN's spellings")[0]
            for option in set(re.findall(r"(?m)^\| `(--[a-z-]+)", text)):
                self.assertRegex(known, rf"{option}\b", name)

    def test_links(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
                with self.subTest(page=page.name, link=path):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target), anchor)


if __name__ == "__main__":
    unittest.main()
