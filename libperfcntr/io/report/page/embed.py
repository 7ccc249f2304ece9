# SPDX-License-Identifier: MIT
"""Joins the parts of the HTML report into the C strings that go before and after its data."""

import sys
from pathlib import Path


def c_array(name: str, text: str) -> str:
    return f"const unsigned char {name}[] = {{{','.join(map(str, text.encode()))},0}};\n"


def main() -> None:
    page, style, *scripts = (Path(name).read_text("utf-8") for name in sys.argv[1:-1])
    page = page.replace("@STYLE@", style).replace("@SCRIPT@", "\n".join(scripts))
    before, after = page.split("@DATA@")
    Path(sys.argv[-1]).write_text(c_array("page_before", before) + c_array("page_after", after))


if __name__ == "__main__":
    main()
