"""Checks a request against Elastic's API model, which its npm package `@elastic/request-converter` ships.

It finds unknown endpoints, parameters and keys, missing keys, wrong types and bad enum values.
"""

import json
import os
import re
import shutil
import tarfile

from tests.servers.tools import conda_package, install_once, run

VERSIONS = ("8.19.1", "9.5.0")
PLAIN_TYPES = {"string": (str,), "number": (int, float), "boolean": (bool,), "null": (type(None),)}


def load_schema(version):
    def install(folder):
        folder.mkdir()
        path = os.environ["PATH"]
        if not shutil.which("npm"):
            path = f"{conda_package('nodejs', '22') / 'bin'}{os.pathsep}{path}"
        package = f"@elastic/request-converter@{version}"
        run("npm", "pack", "--ignore-scripts", package, cwd=folder, env=os.environ | {"PATH": path})
        with tarfile.open(next(folder.glob("*.tgz"))) as archive:
            (folder / "schema.json").write_bytes(archive.extractfile("package/dist/schema.json").read())

    model = install_once(f"elastic-schema-{version}", install) / "schema.json"
    return Schema(version, json.loads(model.read_bytes()))


class Mismatch(Exception):
    pass


class Schema:
    def __init__(self, version, model):
        self._version = version
        self._types = {_key(definition["name"]): definition for definition in model["types"]}
        routes = [(url, endpoint) for endpoint in model["endpoints"] for url in endpoint["urls"]]
        self._routes = [
            (re.compile(re.sub(r"{\w+}", "[^/_][^/]*", url["path"])), url["methods"], endpoint)
            for url, endpoint in routes
            if endpoint.get("request")
        ]

    def faults(self, request):
        try:
            self._check_request(request)
        except Mismatch as mismatch:
            return [f"{self._version}: {request.method} {request.path}: {mismatch}"]
        return []

    def endpoint(self, request):
        routes = (route for route in self._routes if request.method in route[1])
        return next((endpoint for path, _, endpoint in routes if path.fullmatch(request.path)), None)

    def _check_request(self, request):
        if not (endpoint := self.endpoint(request)):
            raise Mismatch("no such endpoint")
        definition = self._types[_key(endpoint["request"])]
        for name, text in request.query.items():
            # In a URL every value is text.
            value = json.loads(text) if re.fullmatch(r"true|false|\d+", text) else text
            self._check_fields({name: value}, definition["query"], {}, "?", partial=True)
        body = definition["body"]
        if request.body is None:
            return
        if request.path.endswith("/_settings") and set(request.body.values()) == {None}:
            return  # the documented way to unset a setting, which the model leaves out
        if body["kind"] == "no_body":
            raise Mismatch("takes no body")
        if body["kind"] == "properties":
            self._check_fields(request.body, body["properties"], {}, "body")
        elif isinstance(request.body, list):
            # Lines alternate, and the model only says that each is one kind or another.
            kinds = body["value"]["value"]
            kinds = (kinds if kinds["kind"] == "union_of" else self._types[_key(kinds["type"])]["type"])[
                "items"
            ]
            for number, line in enumerate(request.body):
                self._check(line, kinds[-1 if number % 2 else 0], {}, f"line {number}")
        else:
            self._check(request.body, body["value"], {}, "body")

    def _check(self, value, kind, generics, where):
        match kind["kind"]:
            case "instance_of":
                self._check_instance(value, kind, generics, where)
            case "array_of":
                _require(isinstance(value, list), where, "is not a list")
                for item in value:
                    self._check(item, kind["value"], generics, f"{where}[]")
            case "dictionary_of":
                _require(isinstance(value, dict), where, "is not an object")
                _require(len(value) == 1 or not kind.get("singleKey"), where, "must have one key")
                for name, item in value.items():
                    self._check(item, kind["value"], generics, f"{where}.{name}")
            case "union_of":
                self._check_union(value, kind["items"], generics, where)
            case "literal_value":
                _require(value == kind["value"], where, f"is not {kind['value']}")

    def _check_union(self, value, choices, generics, where):
        mismatches = []
        for choice in choices:
            try:
                return self._check(value, choice, generics, where)
            except Mismatch as mismatch:
                mismatches.append(str(mismatch))
        raise Mismatch(max(mismatches, key=lambda message: message.count(".")))

    def _check_instance(self, value, kind, generics, where):
        key = _key(kind["type"])
        if key[0] == "_builtins":
            _require(type(value) in PLAIN_TYPES[key[1]], where, f"is not a {key[1]}")
        elif key in generics:
            self._check(value, *generics[key], where)
        elif definition := self._types.get(key):  # otherwise it stands for the user's own document
            bound = _bind(definition, kind, generics)
            if definition["kind"] == "enum":
                names = [
                    name
                    for member in definition["members"]
                    for name in [member["name"], *member.get("aliases", [])]
                ]
                _require(
                    (json.dumps(value) if isinstance(value, bool) else value) in names, where, "is unknown"
                )
            elif definition["kind"] == "type_alias":
                self._check(value, definition["type"], bound, where)
            else:
                self._check_interface(value, definition, bound, where)

    def _check_interface(self, value, definition, generics, where):
        if not isinstance(value, dict) and "shortcutProperty" in definition:
            value = {definition["shortcutProperty"]: value}
        properties, extra, ancestor = [], None, definition
        while ancestor:
            properties = ancestor["properties"] + properties
            for behavior in ancestor.get("behaviors", []):
                # Index settings allow any key for the sake of plugins, which would hide a misspelling.
                if behavior["type"]["name"] == "AdditionalProperty":
                    extra = behavior["generics"][1]
            parent = ancestor.get("inherits")
            ancestor = parent and self._types[_key(parent["type"])]
            generics = generics | _bind(ancestor, parent, generics) if parent else generics
        self._check_fields(value, properties, generics, where, extra=extra)
        if definition.get("variants", {}).get("kind") == "container":
            shared = {
                name
                for field in properties
                if field.get("containerProperty")
                for name in [field["name"], *field.get("aliases", [])]
            }
            _require(len(value.keys() - shared) <= 1, where, "has more than one variant")

    def _check_fields(self, value, properties, generics, where, extra=None, partial=False):
        _require(isinstance(value, dict), where, "is not an object")
        known = {name: field for field in properties for name in [field["name"], *field.get("aliases", [])]}
        if "type" in known and known["type"]["type"]["kind"] == "literal_value" and "type" in value:
            self._check(value["type"], known["type"]["type"], generics, where)
        for name, item in value.items():
            _require(name in known or extra, f"{where}.{name}", "is not a known key")
            self._check(item, known[name]["type"] if name in known else extra, generics, f"{where}.{name}")
        for field in known.values():
            _require(
                partial or field["name"] in value or not field["required"],
                f"{where}.{field['name']}",
                "is missing",
            )


def _key(name):
    return name["namespace"], name["name"]


def _bind(definition, instance, generics):
    pairs = zip(definition.get("generics", []), instance.get("generics", []), strict=False)
    return {_key(name): (kind, generics) for name, kind in pairs}


def _require(holds, where, complaint):
    if not holds:
        raise Mismatch(f"{where} {complaint}")
