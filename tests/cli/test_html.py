# SPDX-License-Identifier: MIT
"""The HTML report, as headless Chromium shows it."""

import html
import json
import re

import pytest
from cli.outputs import HOSTILE, SCENE, record, record_hostile, write_csv
from support import cli, need_program, run

# Appended to the page: looks at it as a user would, and leaves the findings in an element.
PROBE = """<script>{
const texts = selector => [...document.querySelectorAll(selector)].map(e => e.textContent);
const plot = document.querySelector(".plot"), box = plot.getBoundingClientRect();
const point = (type, share) => plot.dispatchEvent(new PointerEvent(type,
    { clientX: box.left + 46 + share * (box.width - 52), clientY: box.top + 20 }));
const hover = share => (point("pointermove", share), texts("#tooltip")[0]);
const canvas = plot.firstChild;
const pixel = (share, y) => [...canvas.getContext("2d")
    .getImageData(46 + share * (canvas.width - 52), y, 1, 1).data];
const found = {
    title: document.title, names: texts("h3"), categories: texts("#charts h2"),
    about: texts(".about"), summary: texts("tbody td"), header: texts("header")[0],
    legend: texts("#legend")[0], hovers: SHARES.map(hover), pixels: SHARES.map(s => pixel(s, 30)),
    inked: Array.from({ length: 2000 }, (_, i) => i / 2000).filter(s => pixel(s, 30)[3]),
    elements: document.querySelectorAll("script, img").length,
    fetched: performance.getEntriesByType("resource").length,
};
point("pointerdown", 0.5), point("pointerup", 1);
found.zoomed = hover(0.01);
document.body.appendChild(document.createElement("output")).textContent = JSON.stringify(found);
}</script>"""


def look_at(source, *args, shares=()):
    page = source.with_suffix(".html")
    cli("eval", source, *args, "--format", "html", "-o", page)
    size = page.stat().st_size
    with page.open("a") as file:
        file.write(PROBE.replace("SHARES", json.dumps(shares)))
    result = run(need_program("chromium"), "--headless", "--no-sandbox", "--disable-gpu",
                 "--disable-background-networking", "--disable-component-update",
                 "--host-resolver-rules=MAP * ~NOTFOUND", "--enable-logging=stderr",
                 f"--user-data-dir={source.parent}/profile", "--window-size=1400,900",
                 "--dump-dom", page.as_uri())
    assert not re.search("Uncaught|Content Security Policy", result.stderr)
    return {"size": size, **json.loads(html.unescape(
        re.search("<output>(.*)</output>", result.stdout, re.DOTALL)[1]))}


def test_charts_show_values_gaps_and_formulas(tmp_path):
    path = record(tmp_path / "run.db", "--metric=gpu_frequency", "--metric=texture_l1_miss",
                  "--interval=100ms", "--count=10", device=SCENE + ",at=250ms:reset")
    page = look_at(path, "--metric=gpu_frequency", "--metric=texture_l1_miss", shares=[0.05, 0.25])
    assert page["names"] == ["gpu_frequency", "texture_l1_miss"]
    assert len(page["categories"]) == 2
    assert "Simulated" in page["header"] and "a630" in page["header"]
    assert "CP_ALWAYS_COUNT / time" in page["about"][0]
    assert page["summary"][:9] == ["gpu_frequency", "Hz"] + ["600,000,000"] * 6 + ["partial"]
    assert page["hovers"] == ["600,000,000 Hz\nrow 0, 0 s to 0.1 s",
                              "no value\nreset\nrow 2, 0.2 s to 0.3 s"]
    (red, _, blue, _), (gap_red, _, gap_blue, _) = page["pixels"]
    assert blue > red and gap_red > gap_blue and "reset" in page["legend"]
    assert "row 5" in page["zoomed"]
    assert page["fetched"] == 0


def test_hostile_text_stays_text(tmp_path):
    page = look_at(record_hostile(tmp_path / "run.db"), shares=[0.01])
    assert page["names"] == page["categories"] == HOSTILE
    assert HOSTILE[0] in page["hovers"][0]
    assert page["title"] != "broken" and page["elements"] == 3


def test_a_million_samples_keep_their_one_spike(tmp_path):
    values = [1 + i % 7 for i in range(1_000_000)]
    values[750_123] = 9000
    page = look_at(write_csv(tmp_path / "in.csv", x=values), shares=[0.750123])
    assert page["size"] < 5e6
    assert "from 1 to 9,000" in page["hovers"][0]
    assert page["inked"] and all(abs(share - 0.75) < 0.003 for share in page["inked"])


@pytest.mark.parametrize("count", [19, 400])
def test_the_size_is_bounded_however_many_metrics_there_are(tmp_path, count):
    path = write_csv(tmp_path / "in.csv", x=range(1, 8193))
    exprs = [f"--expr=y{i}=-x/{i + 3}e200" for i in range(count)]
    assert len(cli("eval", path, *exprs, "--format=html").stdout) < 5e6
