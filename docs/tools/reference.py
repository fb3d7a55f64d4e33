#!/usr/bin/python3
"""Prints reference.md, from the plugin that GStreamer finds.

It fails if an element has no section in the manual, or no link to that in the README.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gi

gi.require_version("Gst", "1.0")
from gi.repository import GObject, Gst  # noqa: E402

DOCS = Path(__file__).resolve().parents[1]
COMMON = ("device", "stats")
KINDS = {"gboolean": "boolean", "gchararray": "string", "GstValueArray": "array"}


def number(value: float) -> str:
    if isinstance(value, int):
        return hex(value) if value >= 2**31 else str(value)
    return f"{value:g}"


def values_and_default(spec: GObject.ParamSpec) -> tuple[str, str]:
    default: Any = getattr(spec, "default_value", None)
    if hasattr(spec, "enum_class"):
        # With Debian 13's PyGObject, only a value leads to the enum's members.
        if isinstance(spec.enum_class, GObject.EnumClass):
            default = spec.get_default_value()
        members = type(default).__enum_values__
        nicks = {key: value.value_nick for key, value in members.items()}
        return ", ".join(nicks.values()), nicks[int(default)]
    if hasattr(spec, "minimum"):
        low, high = (
            number(end) if abs(end) < 2**31 - 1 else "any" for end in (spec.minimum, spec.maximum)
        )
        span = f"{low} to {high}".replace("any to", "up to").replace("to any", "or more")
        return "any" if low == high else span, number(default)
    shown = str(default).lower() if default is not None else ""
    return KINDS.get(spec.value_type.name, spec.value_type.name), shown


def table(specs: list[GObject.ParamSpec]) -> Iterator[str]:
    if specs:
        yield "\n| Property | Values | Default | Meaning |\n|---|---|---|---|"
    for spec in sorted(specs, key=lambda spec: str(spec.name)):
        values, default = values_and_default(spec)
        meaning = spec.blurb.replace("<", "\\<")
        yield f"| `{spec.name}` | {values} | {default} | {meaning} |"


def own_properties(kind: GObject.GType) -> list[GObject.ParamSpec]:
    specs = GObject.list_properties(kind)
    return [s for s in specs if s.owner_type.name.startswith("GstCL") and s.name not in COMMON]


def find_guide(name: str) -> str:
    """Returns the address of the element's section in the manual."""
    heading = re.compile(rf"^#+ {name}\n\n(.*?)(?=^#|\Z)", re.MULTILINE | re.DOTALL)
    pipeline = re.compile(rf"^gst-launch-1\.0 (.*\\\n)*.*\b{name}\b", re.MULTILINE)
    for page in sorted(DOCS.glob("*.md")):
        found = heading.search(page.read_text("utf-8"))
        if found and found[1].startswith(f"Use `{name}`") and pipeline.search(found[1]):
            address = f"{page.name}#{name}"
            if f"(docs/{address})" not in (DOCS.parent / "README.md").read_text("utf-8"):
                sys.exit(f"The README's table of elements needs a link to docs/{address}")
            return address
    sys.exit(
        f'A page in docs needs the heading "{name}". Under it, say when to use the element, '
        f'starting with "Use `{name}`", and give a gst-launch-1.0 pipeline that has it.'
    )


def section(factory: Gst.ElementFactory) -> Iterator[str]:
    element = factory.create()
    yield f"\n## {factory.name}\n\n{factory.get_metadata('description')}."
    yield f"[When to use it, with an example]({find_guide(factory.name)})."
    yield from table(own_properties(element.__gtype__))
    request = element.get_pad_template("sink_%u")
    if request and own_properties(request.props.gtype):
        yield "\nEach `sink_%u` pad has:"
        yield from table(own_properties(request.props.gtype))
    for name in GObject.signal_list_names(element.__gtype__):
        yield f"\nAction signal: `{name}`."


def main() -> None:
    Gst.init(None)
    features = Gst.Registry.get().get_feature_list_by_plugin("opencl")
    factories = sorted(
        (f for f in features if isinstance(f, Gst.ElementFactory)), key=lambda f: f.name
    )
    print("# Element reference\n")
    print("Each element's properties, without those that GStreamer's base classes add.")
    print("`./run docs` makes this page from the plugin.\n")
    print("Every element has:")
    specs = GObject.list_properties(Gst.ElementFactory.make("clupload").__gtype__)
    print(*table([spec for spec in specs if spec.name in COMMON]), sep="\n")
    for factory in factories:
        print(*section(factory), sep="\n")


if __name__ == "__main__":
    main()
