"""The file policy, for a guest's calls and for includes. Everything is inside a scratch folder."""
import os
import unittest
from errno import EACCES, ELOOP, ENOENT, EPERM
from pathlib import Path

from support import TRINE, FolderTest, output_of, run

EXIT = ".text\n.globl _start\n_start: li a0, 0\nli a7, 93\necall\n"


class PolicyTest(FolderTest):
    @classmethod
    def setUpClass(cls):
        cls.program = output_of("riscv64-linux-gnu-gcc", "-S", "-o", "-",
                                Path(__file__).parent / "programs/file_calls.c")

    def setUp(self):
        super().setUp()
        self.work = self.folder / "work"
        self.write("work/src/p.s", self.program)
        for name in ("secret", "outside/file", "outside/.dot", "work/plain", "work/.git/config",
                     "work/sub/.env", "work-too/file", "outside/part.inc", "work/src/data"):
            self.write(name, "\n")
        for link, target in (("out", "../outside"), ("to-secret", self.folder / "secret"),
                             ("to-git", ".git/config"), ("dangling", "../new"), ("loop", "loop"),
                             ("to-plain", "plain"), ("to-source", "src/p.s"),
                             ("named.s", "src/p.s"), ("secret.inc", "../secret")):
            (self.work / link).symlink_to(target)
        os.link(self.work / "src/p.s", self.work / "hard")

    def check(self, cases, *options, source="src/p.s"):
        words = [word for operation in cases for word in operation.split()]
        done = run(TRINE, source, *options, "--", *words, cwd=self.work)
        self.assertEqual(dict(zip(cases, map(int, done.stdout.split()))), cases, done.stderr)
        self.assertEqual((self.work / "src/p.s").read_bytes(), self.program)
        return done

    def test_the_working_directory_is_open(self):
        done = self.check({"r:plain": 0, "w:sub/new": 0, "r:sub/../plain": 0, "r:to-plain": 0,
                           f"r:{self.work}/plain": 0, "r:../work/plain": 0, "r:src/p.s": 0,
                           "r:missing": ENOENT, "r:loop": ELOOP, "f:made": 0, "m:plain made/x": 0,
                           "d:made/x": 0, "d:made": 0, "d:to-secret": 0, "w:/dev/null": 0})
        self.assertEqual(done.stderr, b"")

    def test_no_path_leads_outside(self):
        paths = ("../secret", "../missing", self.folder / "secret", "sub/../../secret", "out/file",
                 "to-secret", "dangling", "../work-too/file", "out/../work/plain")
        done = self.check({f"{letter}:{path}": EACCES for path in paths for letter in "rwsal"})
        self.assertIn(b"--dir", done.stderr)
        self.check({"d:../secret": EACCES, "d:out/file": EACCES, "f:../new": EACCES, "c:..": EACCES,
                    "l:..": EACCES, "s:..": 0,
                    "m:plain ../new": EACCES, "m:../secret mine": EACCES, "m:../work ../x": EACCES,
                    "h:../secret mine": EPERM, "y:../secret mine": EPERM, "m:out sub/out": 0,
                    "c:sub": 0, "r:../plain": 0, "r:../../secret": EACCES})
        self.assertFalse((self.folder / "new").exists())

    def test_names_with_a_dot_are_hidden(self):
        self.check({"r:.git/config": EACCES, "w:.git/hook": EACCES, "w:.profile": EACCES,
                    "r:sub/.env": EACCES, "r:to-git": EACCES, "s:.git": EACCES, "f:.ssh": EACCES,
                    "m:.git git": EACCES, "m:plain .plain": EACCES, "l:sub": 1002})

    def test_sources_stay_as_they_are(self):
        self.check({"w:src/p.s": EACCES, "t:src/p.s": EACCES, "w:hard": EACCES, "d:src/p.s": EACCES,
                    "w:to-source": EACCES, "m:src/p.s other": EACCES, "m:plain src/p.s": EACCES,
                    "m:src moved": EACCES, "w:src/new": 0})
        self.check({"d:named.s": EACCES, "m:plain named.s": EACCES}, source="named.s")

    def test_included_files_stay_as_they_are(self):
        self.write("work/src/outer.s", '.include "p.s"\n')
        self.check({"w:src/p.s": EACCES}, "--arch", "rv64", source="src/outer.s")

    def test_dir_opens_a_folder_fully(self):
        self.check({"r:../outside/file": 0, "w:out/.dot": 0, "r:plain": 0, "r:../secret": EACCES,
                    "m:sub out/sub": EACCES}, "--dir", "../outside")

    def test_nothing_takes_the_place_of_an_open_folder(self):
        (self.work / "a/open").mkdir(parents=True)
        self.check({"f:x": 0, "m:sub x/open": 0, "m:a b": EACCES, "d:a/open": EACCES,
                    "m:x a": EACCES, "r:a/open/.env": ENOENT}, "--dir", "a/open")

    def test_sandbox_leaves_only_dir(self):
        self.check({"r:plain": EACCES, "w:new": EACCES, "w:sub/new": 0, "r:sub/../plain": EACCES},
                   "--sandbox", "--dir", "sub")

    def test_no_io_leaves_nothing(self):
        done = run(TRINE, "src/p.s", "--no-io", "--", "w:new", cwd=self.work)
        self.assertEqual((done.returncode, done.stdout), (0, b""))
        self.assertFalse((self.work / "new").exists())

    def test_includes(self):
        cases = (  # The directive, then whether it is allowed by default and in a sandbox.
            ('.incbin "data"', True, True),
            ('.incbin "plain"', True, False),
            ('.incbin "../secret"', False, False),
            ('.incbin "to-secret"', False, False),
            ('.incbin ".git/config"', False, False),
            ('.incbin "../outside/part.inc"', False, False),
            ('.include "../outside/part.inc"', True, False),
            ('.include "secret.inc"', False, False),
            (f'.include "{self.folder}/secret"', False, False),
        )
        for directive, *allowed in cases:
            self.write("work/src/main.s", f".data\n{directive}\n{EXIT}")
            for options, is_allowed in zip(([], ["--sandbox"]), allowed):
                with self.subTest(directive=directive, options=options):
                    done = run(TRINE, "src/main.s", *options, cwd=self.work)
                    self.assertEqual(done.returncode, 0 if is_allowed else 1, done.stderr)


if __name__ == "__main__":
    unittest.main()
