"""The man page and the bash completion agree with --help."""
import re
import shlex
import unittest

from support import BUILD, ROOT, TRINE, FolderTest, output_of, run

COMPLETE = """
source "$0"
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
_trine "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
echo "${COMPREPLY[@]}"
"""


def help_of(*command):
    return output_of(TRINE, *command, "--help").decode()


def options_in(text):
    return set(re.findall(r"(?<=\s)--?[a-zA-Z][a-z-]*", text)) | {"--help", "--version"}


def commands_in(text):
    return set(re.findall(r"(?m)^(?:Usage:)? +trine ([a-z]+) ", text))


class ManualTest(unittest.TestCase):
    def setUp(self):
        done = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rHY=0", BUILD / "trine.1")
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        self.sections = dict(re.findall(r"(?m)^([A-Z ]+)\n((?: .*\n|\n)+)", done.stdout.decode()))

    def test_it_has_the_same_options(self):
        self.assertEqual(options_in(self.sections["OPTIONS"]),
                         options_in(help_of() + help_of("as")))

    def test_it_has_the_same_commands(self):
        self.assertIn("build", commands_in(help_of()))
        self.assertEqual(commands_in(self.sections["SYNOPSIS"]), commands_in(help_of()))


class CompletionTest(FolderTest):
    def offers(self, line):
        return set(output_of("bash", "-c", COMPLETE, ROOT / "packaging/trine.bash", TRINE,
                             *shlex.split(line), cwd=self.folder).decode().split())

    def test_options(self):
        self.assertEqual(self.offers("a.s -"), options_in(help_of()))
        self.assertEqual({word.rstrip("=") for word in self.offers("as -")},
                         options_in(help_of("as")))
        self.assertEqual(self.offers("--max"), {"--max-instructions", "--max-output"})
        self.assertEqual(self.offers("a.s -- -"), set())

    def test_commands_files_and_folders(self):
        self.assertEqual(self.offers("''"), commands_in(help_of()))
        self.write("bubble.s", "")
        self.write("buffers/a.s", "")
        self.assertEqual(self.offers("bu"), {"build", "bubble.s", "buffers"})
        self.assertEqual(self.offers("--dir bu"), {"buffers"})

    def test_values_are_those_that_the_option_takes(self):
        listed = {}
        for option in re.findall(r"(--[a-z-]+) (?:NAME|LEVEL) ", help_of()):
            if found := re.search(r"takes (\S+\|\S+),", self.trine(option, "?").stderr.decode()):
                listed[option] = set(found[1].split("|"))
        self.assertIn("--arch", listed)
        for option, values in listed.items():
            self.assertEqual(self.offers(f"{option} ''"), values)
        self.assertEqual(self.offers("--arch = rv"), {"rv32", "rv64"})


if __name__ == "__main__":
    unittest.main()
