"""Each way of getting Rhizome runs the README's first example."""

import re

from project import BUILD, CLANG, EXAMPLE, EXAMPLE_LISTS, SOURCE, Project, examples


class FindPackage(Project):
    def test_builds_the_readme_as_it_is(self) -> None:
        self.write("main.cpp", EXAMPLE)
        self.write("CMakeLists.txt", EXAMPLE_LISTS)
        self.shell("cmake -B build && cmake --build build")
        self.check_example("build/app")


class Configurations(Project):
    # Between them, these have each value of each setting.
    SETTINGS = [
        ("g++", "Release", 23, "Ninja", "SHARED"),
        (CLANG, "Debug", 20, "Unix Makefiles", "STATIC"),
    ]

    def test_work_with_kernels_in_libraries(self) -> None:
        self.write("example.cpp", EXAMPLE.replace("int main()", '[[gnu::visibility("default")]] void example()'))
        self.write("main.cpp", "void example();\nint main() { example(); }\n")
        self.write("CMakeLists.txt", """
            cmake_minimum_required(VERSION 3.25)
            project(User CXX)
            set(CMAKE_CXX_VISIBILITY_PRESET hidden)
            find_package(Rhizome REQUIRED)
            add_library(kernels ${KIND} example.cpp)
            add_library(User::kernels ALIAS kernels)
            rhizome_add_kernels(kernels)
            add_library(between INTERFACE)
            target_link_libraries(between INTERFACE $<BUILD_INTERFACE:User::kernels>)
            add_executable(app main.cpp)
            target_link_libraries(app PRIVATE between)""")
        for index, (compiler, kind, standard, generator, library) in enumerate(self.SETTINGS):
            with self.subTest(compiler=compiler, kind=kind, standard=standard, generator=generator, library=library):
                self.shell(f"CXX={compiler} cmake -B {index} -G '{generator}' -DCMAKE_BUILD_TYPE={kind} "
                           f"-DCMAKE_CXX_STANDARD={standard} -DKIND={library}; cmake --build {index}")
                self.check_example(f"{index}/app")


class PairsOfSettings(Configurations):
    SETTINGS = [
        ("g++", "Debug", 20, "Ninja", "STATIC"),
        ("g++", "Debug", 20, "Unix Makefiles", "SHARED"),
        ("g++", "Release", 23, "Ninja", "SHARED"),
        (CLANG, "Debug", 23, "Unix Makefiles", "STATIC"),
        (CLANG, "Release", 20, "Unix Makefiles", "STATIC"),
        (CLANG, "Release", 23, "Ninja", "SHARED"),
    ]


class Makefile(Project):
    def test_builds_with_pkg_config(self) -> None:
        self.write("main.cpp", EXAMPLE)
        self.write("Makefile", examples("docs/installing.md", "make")[0])
        self.shell("make")
        self.check_example("./app")
        self.shell("make --question")


class DebianPackage(Project):
    def test_works_and_depends_on_all_that_it_uses(self) -> None:
        self.shell(f"cpack --config '{BUILD}/CPackConfig.cmake' -B .; dpkg-deb --extract rhizome_*.deb root")
        depends = re.split(r"[ ,]", self.shell("dpkg-deb --field rhizome_*.deb Depends").strip())
        binaries = self.shell("objdump -p root/usr/bin/* $(find root -name 'librhizome*.so')")
        for library in set(re.findall(r"NEEDED +(\S+)", binaries)):
            if not library.startswith("librhizome"):
                owners = re.findall(r"^([^:\s]+):", self.shell(f"dpkg-query --search '*/{library}'"), re.MULTILINE)
                provided = self.shell(f"dpkg-query --show -f '${{Provides}},' {' '.join(owners)}")
                owners += re.findall(r"lib[^ ,]+", provided)
                self.assertTrue(set(owners) & set(depends), f"{library} comes with {owners}, not {depends}")
        headers = self.shell(f"dpkg-query --search $({CLANG} -print-resource-dir)/include/stddef.h")
        self.assertIn(headers.split(":")[0], depends)

        self.write("main.cpp", EXAMPLE)
        self.write("CMakeLists.txt", EXAMPLE_LISTS)
        self.shell("CMAKE_PREFIX_PATH=$PWD/root/usr PATH=/usr/bin:$PATH cmake -B build; cmake --build build")
        self.assertIn("root/usr", self.shell("ldd build/app"))
        self.check_example("build/app")


class FetchContent(Project):
    def test_builds_from_a_git_url_and_adds_no_tests(self) -> None:
        self.shell(f"git init -q rhizome; git -C '{SOURCE}' ls-files -co --exclude-standard | tar -C '{SOURCE}' -cT - "
                   "| tar -xC rhizome; cd rhizome; git checkout -qb main; git add .; "
                   "git -c user.name=test -c user.email=test@localhost commit -qm Copy")
        fetching = next(block for block in examples("docs/installing.md", "cmake") if "FetchContent" in block)
        fetching = "include(CTest)\n" + fetching.replace("URL_OF_RHIZOME", f"file://{self.folder}/rhizome")
        self.write("main.cpp", EXAMPLE)
        self.write("CMakeLists.txt", EXAMPLE_LISTS.replace("find_package(Rhizome REQUIRED)", fetching))
        self.shell("CMAKE_PREFIX_PATH= cmake -B build -G Ninja; cmake --build build --parallel $(nproc)")
        self.check_example("build/app")
        self.assertIn("Total Tests: 0", self.shell("ctest --test-dir build -N"))


class Refusals(Project):
    def test_name_the_setting(self) -> None:
        self.write("main.cpp", EXAMPLE)
        for compiler, flag, words in [
            (CLANG, "-stdlib=libc++", "not libc++"),
            ("g++", "-D_GLIBCXX_DEBUG", "containers of _GLIBCXX_DEBUG"),
            ("g++", "-D_GLIBCXX_USE_CXX11_ABI=0", "lists of _GLIBCXX_USE_CXX11_ABI=0"),
            ("g++", "-std=c++17", "needs C++20"),
        ]:
            with self.subTest(flag):
                self.assertIn(words, self.compile(f"{flag} main.cpp", compiler, succeeds=False))
