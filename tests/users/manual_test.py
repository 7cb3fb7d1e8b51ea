"""The tutorial's programs print what it says, the manual's links lead somewhere, and the programs explain themselves."""

import re

from project import SOURCE, Project, examples


class Manual(Project):
    def test_the_tutorial_runs_as_printed(self) -> None:
        header, *programs = examples("docs/tutorial.md", "cpp")
        self.write("life.hpp", header)
        for program, output in zip(programs, examples("docs/tutorial.md", "console"), strict=True):
            self.write("main.cpp", program)
            self.compile("main.cpp")
            self.assertEqual(self.shell("./app").replace("./life.hpp", "life.hpp"), output.removeprefix("$ build/app\n"))

    def test_links_lead_to_files_and_headings(self) -> None:
        for page in [SOURCE / "README.md", *SOURCE.glob("docs/*.md")]:
            prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
            for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name} links to {path}")
                if anchor:
                    headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                    self.assertIn(anchor, [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings], page.name)

    def test_the_programs_have_help_and_a_version(self) -> None:
        version = self.shell("pkg-config --modversion rhizome")
        for program in "rhizome-translate", "rhizome-devices", "rhizome-image":
            self.assertEqual(self.shell(f"{program} --version"), f"{program} {version}")
            for option in re.findall(r"(?<![\w-])--[a-z-]+", self.shell(f"{program} --help")):
                self.assertIn(option, (SOURCE / "docs/reference.md").read_text())
