"""Compiling the sample programs, and looking into ELF files with the cross tools."""
from pathlib import Path

from support import QEMU, TRINE, TRIPLES, FolderTest, output_of, run

PROGRAMS = Path(__file__).parent / "programs"
FEATURES = (PROGRAMS / "features.c", PROGRAMS / "partner.c")
FEATURES_OUTPUT = b"first\nsecond\nlast\n42 5 42 -1 4 0 77 42 strong\ngoodbye\n"
EXCEPTIONS_OUTPUT = b"0 1 2 3 caught after 4\n"
HOSTED = ("a64", "rv64")
GNU_FLAGS = {"a64": [], "rv64": ["-mno-relax", "-march=rv64gc"],
             "rv32": ["-mno-relax", "-march=rv32gc", "-mabi=ilp32d"]}
LD_FLAGS = {"a64": [], "rv64": ["--no-relax"], "rv32": ["--no-relax", "-melf32lriscv"]}


class ElfTest(FolderTest):
    def tool(self, arch, name, *arguments):
        return output_of(f"{TRIPLES[arch]}-{name}", *arguments, cwd=self.folder)

    def succeed(self, *arguments):
        return output_of(TRINE, *arguments, cwd=self.folder)

    def refusal(self, *arguments):
        done = self.trine(*arguments)
        self.assertEqual(done.returncode, 1, done.stderr)
        return done.stderr.decode()

    def compile(self, arch, source, *flags):
        """Returns the name of the assembly that gcc makes."""
        name = Path(source).stem + ".s"
        self.tool(arch, "gcc", "-S", "-fcommon", *flags, source, "-o", name)
        return name

    def assemble_both(self, arch, source, *flags):
        """Makes ours.o and gnu.o."""
        self.succeed("as", "--arch", arch, *GNU_FLAGS[arch], *flags, source, "-o", "ours.o")
        self.tool(arch, "as", *GNU_FLAGS[arch], *flags, source, "-o", "gnu.o")

    def link(self, arch, name, *flags):
        self.tool(arch, "ld", *LD_FLAGS[arch], "--unresolved-symbols=ignore-all", "-e", "0",
                  *flags, name, "-o", name + ".elf")
        return name + ".elf"

    def loaded_bytes(self, arch, name):
        self.tool(arch, "objcopy", "-O", "binary", name, "flat.bin")
        return (self.folder / "flat.bin").read_bytes()

    def assert_same_linked(self, arch, source, *flags):
        self.assemble_both(arch, source, *flags)
        ours, gnu = (self.loaded_bytes(arch, self.link(arch, name)) for name in ("ours.o", "gnu.o"))
        self.assertGreater(len(gnu), 0)
        if ours != gnu:
            first = next((i for i, pair in enumerate(zip(ours, gnu)) if len(set(pair)) > 1), "end")
            self.fail(f"{len(ours)} and {len(gnu)} bytes, which differ at {first}")

    def status_under_qemu(self, arch):
        return run(*QEMU[arch], self.folder / "program").returncode
