"""Images that one build writes and a later one, under another compiler, reads; and rhizome-image."""

import json

from project import CLANG, SOURCE, Project

PROGRAMS = SOURCE / "tests/users/images"
STORED = SOURCE / "tests/graph/stored/1"


class Images(Project):
    def test_open_after_each_kind_of_change(self) -> None:
        self.compile(f"-O1 {PROGRAMS}/writer.cpp")
        self.shell("./app")
        self.compile(f"{PROGRAMS}/reader.cpp", CLANG)
        output = self.shell("./app")
        self.assertNotIn("FAILED", output)
        refusals = dict(line.split(": ", 1) for line in output.splitlines())
        for name, cause in {
            "retyped": "member 'amount' of 'Retyped' was a 'int', and is now a 'std::string'",
            "narrowed": "member 'amounts' of 'Narrowed' was a 'std::vector<long>'",
            "argument": "member 'port' of 'NeedsArgument' is new",
            "reference": "member 'target' of 'NeedsReference' is new",
            "closure": "member 'action' of 'Callback', it holds a '(lambda",
            "enumerator": "member 'level' of 'Gauge', 'Level' no longer has the enumerator 'High'",
            "subclass": "member 'shape' of 'Drawing', it holds a 'Gone'",
            "pointer": "leads to member 'target' of 'Cursor', which has been removed",
            "base": "member 'Base' of 'Rebased' is a base that it did not have",
            "moved": "member 'moved' of 'Lower' has moved out of a base",
            "end": "leads to member 'next' of 'Bounds'",
            "bytes": "leads to member 'day' of 'Date'",
            "union": "member 'either' of 'Punned' cannot be converted: the union 'Punned::Either' has changed",
            "heap": "member 'rights' of 'Waiting'",
        }.items():
            self.assertIn(cause, refusals[name])

    def test_print_as_text(self) -> None:
        lines = self.shell(f"rhizome-image {STORED}/pointers.image").splitlines()
        for line in ("    next: kinds::Link *", 'root.text = "two words"', "root.inside[1] -> root.map[0].second",
                     "root.alias -> shared[0].value", "root.word -> root.text[4], length 5"):
            self.assertIn(line, lines)

    def test_print_as_json(self) -> None:
        images = {file.stem: json.loads(self.shell(f"rhizome-image --json {file}")) for file in STORED.iterdir()}
        plain = images["plain_data"]
        self.assertEqual((plain["version"], plain["type"]), (1, "kinds::PlainData"))
        self.assertEqual([plain["root"][name] for name in ("yes", "low", "half", "colour", "grid")],
                         [True, -4, 1.5, "Green", [[1, 2, 3], [4, 5, 6]]])
        self.assertIn({"Red": 0, "Green": 200}, [type_.get("enumerators") for type_ in plain["types"]])
        owners = images["owners"]["root"]
        self.assertEqual((owners["box"]["$type"], owners["made"]), ("kinds::Box", owners["again"]))
        self.assertEqual(images["positions"]["root"]["inDeque"], {"$ref": "root.deque[1]"})
        self.assertEqual(json.dumps(images["deep_chain"]).count('"depth":'), 100)

    def test_name_what_is_no_image(self) -> None:
        self.write("notes.txt", "These are some notes, and no image.")
        self.assertIn("does not start as an image does", self.shell("rhizome-image notes.txt", succeeds=False))
        self.assertIn("No such file", self.shell("rhizome-image absent.image", succeeds=False))
