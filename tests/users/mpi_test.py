"""Rhizome::mpi is there for those who ask for it, and costs the others nothing."""

from project import BUILD, EXAMPLE, EXAMPLE_LISTS, Project, examples

PAGE = "docs/splitting.md"


class Mpi(Project):
    def setUp(self) -> None:
        super().setUp()
        self.write("ranks/main.cpp", next(block for block in examples(PAGE, "cpp") if "MPI_Init" in block))
        self.write("ranks/CMakeLists.txt", examples(PAGE, "cmake")[0])

    def test_the_example_runs_as_printed(self) -> None:
        command, output = examples(PAGE, "console")[0].removeprefix("$ ").split("\n", 1)
        self.shell("cmake -S ranks -B build; cmake --build build")
        self.assertEqual(self.shell(command.replace("mpirun", "mpirun --allow-run-as-root --oversubscribe")), output)

    def test_the_core_stands_alone(self) -> None:
        self.shell(f"cmake --install '{BUILD}' --component core --prefix core")
        self.environment["CMAKE_PREFIX_PATH"] = str(self.folder / "core")
        self.environment["PATH"] = self.environment["PATH"].split(":", 1)[1]
        self.assertIn("It has no component 'mpi'", self.shell("cmake -S ranks -B refused", succeeds=False))

        self.write("main.cpp", EXAMPLE)
        self.write("CMakeLists.txt", EXAMPLE_LISTS)
        self.shell("cmake -B build; cmake --build build")
        self.check_example("build/app")
        self.assertNotRegex(self.shell("ldd build/app; ls -R core"), r"[_b]mpi\b|mpi\.hpp")
