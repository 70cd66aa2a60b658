"""The library as its users get it: installed, through pkg-config and CMake, and from git."""
import os
import shutil
import tempfile
import unittest
from pathlib import Path

from support import BUILD, ROOT, FolderTest, output_of

EXAMPLES = sorted((ROOT / "examples/library").glob("*.c"))
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
PROJECT = """\
cmake_minimum_required(VERSION 3.21)
project(user C)
{find}
foreach(kind trine shared)
  add_executable(with_${{kind}} {source})
  target_link_libraries(with_${{kind}} PRIVATE trine::${{kind}})
endforeach()
"""


class PackagingTest(FolderTest):
    @classmethod
    def setUpClass(cls):
        prefix = tempfile.TemporaryDirectory()
        cls.addClassCleanup(prefix.cleanup)
        cls.prefix = Path(prefix.name)
        output_of("cmake", "--install", BUILD, "--prefix", cls.prefix)
        cls.libraries = next(cls.prefix.rglob("libtrine.a")).parent
        os.environ["PKG_CONFIG_PATH"] = str(cls.libraries / "pkgconfig")

    def test_only_trine_names_are_exported(self):
        for name, table in (("libtrine.a", "--extern-only"), ("libtrine.so", "--dynamic")):
            names = output_of("nm", table, "--defined-only", "--just-symbols",
                              self.libraries / name).decode().split()
            self.assertIn("trine_machine_run", names)
            self.assertEqual([name for name in names if not name.startswith("trine_")], [])

    def test_it_never_prints_exits_or_aborts(self):
        used = output_of("nm", "--undefined-only", "--just-symbols", self.libraries / "libtrine.a")
        self.assertIn(b"malloc", used.split())
        self.assertFalse(set(used.decode().split()) & {
            "abort", "exit", "_exit", "__assert_fail", "printf", "puts", "perror", "stdout",
            "stderr"})

    def test_each_header_compiles_alone_as_c_and_cxx(self):
        for name in ("trine", "program", "machine", "diagnostic", "emit", "a64", "riscv"):
            for compiler, language, standard in (("gcc", "c", "c11"), ("g++", "c++", "c++11"),
                                                 ("clang", "c", "c11"), ("clang", "c++", "c++17")):
                with self.subTest(name, compiler=compiler, language=language):
                    output_of(compiler, f"-std={standard}", *STRICT, f"-I{self.prefix}/include",
                              "-fsyntax-only", f"-x{language}", "-",
                              stdin=f"#include <trine/{name}.h>\n".encode())

    def test_the_examples_build_with_pkg_config_and_succeed(self):
        self.assertTrue(EXAMPLES)
        for source in EXAMPLES:
            for linking in ([], ["--static"]):
                with self.subTest(source.name, linking=linking):
                    flags = output_of("pkg-config", "--cflags", "--libs", *linking, "trine")
                    output_of("gcc", *STRICT, *linking, source, *flags.decode().split(),
                              f"-Wl,-rpath,{self.libraries}", "-o", self.folder / "example")
                    self.assertTrue(output_of(self.folder / "example"))

    def check_project(self, find, *options):
        self.write("CMakeLists.txt", PROJECT.format(find=find, source=EXAMPLES[0]))
        build = self.folder / "build"
        output_of("cmake", "-S", self.folder, "-B", build, *options)
        output_of("cmake", "--build", build, "--parallel", os.cpu_count(), timeout=800)
        for program in ("with_trine", "with_shared"):
            self.assertTrue(output_of(build / program))

    def test_find_package(self):
        self.check_project("find_package(trine 0.1 REQUIRED)", f"-DCMAKE_PREFIX_PATH={self.prefix}")

    def test_fetch_content(self):
        repository = self.folder / "trine"
        for name in ("cmake", "include", "src", "tools"):
            shutil.copytree(ROOT / name, repository / name)
        shutil.copy(ROOT / "CMakeLists.txt", repository)
        for command in (["init", "--initial-branch=main"], ["add", "."], ["commit", "-m", "All"]):
            output_of("git", "-c", "user.name=test", "-c", "user.email=test@localhost", *command,
                      cwd=repository)
        self.check_project("include(FetchContent)\n"
                           f"FetchContent_Declare(trine GIT_REPOSITORY file://{repository} "
                           "GIT_TAG main)\nFetchContent_MakeAvailable(trine)")


if __name__ == "__main__":
    unittest.main()
