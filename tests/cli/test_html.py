# SPDX-License-Identifier: MIT
"""The HTML report, in headless Chromium with a real mouse, real keys and real touches."""

import csv
import json
import random
import re

import pytest
from cli.browser import DESKTOP, PHONE, SHIFT, Browser
from cli.outputs import HOSTILE, SCENE, record, record_hostile, sql, write_csv
from support import cli, cli_json, need_program

FEW = ["--metric=gpu_frequency", "--metric=texture_l1_miss"]
FAULTS = SCENE + ",at=250ms:reset,at=1010ms:sleep,at=1390ms:wake"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(need_program("chromium"), tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    """40 rows of 100 ms."""
    return record(tmp_path_factory.mktemp("scene") / "run.db", "--interval=100ms", "--count=40")


@pytest.fixture
def show(browser, tmp_path):
    def show(*args, **options):
        cli(*args, "--force", "-o", tmp_path / "page.html")
        return browser.open(tmp_path / "page.html", **options)

    return show


def on_chart(page, share, plot=".plot"):
    box = page.reach(plot)
    return box["x"] + 46 + share * (box["width"] - 52), box["y"] + 40


def read_at(page, share):
    page.hover(on_chart(page, share))
    return page.texts("#tooltip")[0]


def pixels_across(page):
    """A line through the upper part of the first chart."""
    line = page.each("canvas", "[...e.getContext('2d').getImageData(46, 30, e.width - 52, 1).data]")
    return [line[0][at:at + 4] for at in range(0, len(line[0]), 4)]


def span(page):
    return page.texts("#span")


def type_span(page, start, end):
    page.fill("#from", str(start))
    page.press("Tab", *str(end), "Enter")


def totals(page, run=0):
    return {name: (float(value) if value else None, remark) for name, value, remark in page.each(
        "#charts article", f"(t => [e.querySelector('h3').textContent, t.firstChild.value, "
        f"t.querySelector('small')?.textContent ?? 'ok'])"
        f"(e.querySelector('.totals').children[{run}])")}


def check_totals(page, *args, run=0):
    """Holds the totals against the options that the page names. Returns those that it has."""
    cut = re.findall(r"--from \S+s --to \S+s", page.texts("#stretch")[0])[run].split()
    wanted = {row["name"]: row for row in cli_json("eval", *args, *cut, "--summary")}
    found = {name: total for name, total in totals(page, run).items()
             if total[1] != "no total for this stretch"}
    for name, (value, remark) in found.items():
        status, *share = remark.split()
        assert status == wanted[name]["status"], (name, cut)
        assert value == pytest.approx(wanted[name]["total"], rel=1e-9), (name, cut)
        if share:
            assert float(share[-1][:-1]) == pytest.approx(100 * wanted[name]["share"], abs=0.1)
    return found


def test_charts_show_values_gaps_and_formulas(show, tmp_path):
    path = record(tmp_path / "run.db", *FEW, "--interval=100ms", "--count=10", device=FAULTS)
    page = show("eval", path, *FEW)
    assert page.texts("#charts h3") == ["gpu_frequency", "texture_l1_miss"]
    assert "Simulated" in page.texts("#simulated")[0] and "a630" in page.texts("#facts")[0]
    assert page.texts("code")[0] == "CP_ALWAYS_COUNT / time"
    assert page.table("#summary")[0] == [
        "gpu_frequency", "Hz", "600,000,000\npartial 90%", *["600,000,000"] * 5]
    assert read_at(page, 0.05) == "600,000,000 Hz\nrow 0, 0 s to 0.1 s"
    assert read_at(page, 0.25) == "no value\nreset\nrow 2, 0.2 s to 0.3 s"
    pixels = pixels_across(page)
    (red, _, blue, _), (gap_red, _, gap_blue, _) = (pixels[len(pixels) // n] for n in (20, 4))
    assert blue > red and gap_red > gap_blue
    assert len(page.seen("Network.requestWillBeSent")) == 1


def test_it_opens_with_the_findings_and_each_leads_to_its_stretch(show, scene):
    parts = cli_json("explain", scene)
    page = show("eval", scene, size=PHONE)
    assert page.box(".finding")["bottom"] < PHONE[1]
    assert "texture" in page.texts(".finding h3")[0]
    page.tap("#findings .more")
    assert page.texts(".part a") == [
        f"{part['from_ns'] / 1e9:g} s to {part['to_ns'] / 1e9:g} s" for part in parts]
    for number, part in enumerate(parts[:3], 1):
        finding = f".finding:nth-child({number})"
        assert page.texts(f"{finding} b") == [f"{x:.1f}%" for x in part["evidence"].values()]
        page.tap(f"{finding} .part a")
        assert span(page) == page.texts(f"{finding} .part a")
        assert page.box(".plot")["bottom"] < PHONE[1]
        for name, value in part["evidence"].items():
            assert totals(page)[name][0] == pytest.approx(value)


def test_a_vendors_export_has_findings_too(show, tmp_path):
    path = tmp_path / "ovr.txt"
    path.write_text("% Stalled on System Memory : 12\n% Time ALUs Working : 69.97\n\n" * 2)
    page = show("eval", path)
    assert page.texts(".finding h3") == ["Limited by system memory"]
    assert page.texts(".evidence > span") == ["12.0% at least 8", "69.9% under 70"]


def test_a_findings_name_is_a_link_only_if_the_table_has_it(show, tmp_path):
    path = tmp_path / "in.csv"
    path.write_text('pass,time,gpu_busy\n,1,50\n"two\nlines",1,40\nother,1,30\n')
    page = show("eval", path, "--arch=a630", "--scope=pass")
    assert page.texts(".part")[0].startswith("(no name)")
    assert page.texts(".part a") == ["two\nlines", "other"]
    page.click(".part a")
    assert page.texts("#scopes td.name") == ["two\nlines"]


def test_a_phone_shows_each_total_and_its_status_without_scrolling(show, tmp_path):
    path = record(tmp_path / "run.db", "--interval=100ms", "--count=40", device=FAULTS)
    page = show("eval", path, size=PHONE)
    assert all("partial" in text for text in page.texts("#summary td:nth-child(3)"))
    assert max(page.each("#summary td:nth-child(3)", "e.getBoundingClientRect().right")
               ) <= page.box("#summary .card")["right"]


def test_too_few_counters_give_no_verdict(show, tmp_path):
    page = show("eval", record(tmp_path / "few.db", "--metric=gpu_frequency", "--duration=4s"))
    assert not [text for text in page.texts(".finding h3") if "Limited by" in text]
    assert "CP_BUSY_CYCLES" in page.texts("#findings .note")[0]


def test_a_drag_gives_the_totals_of_its_stretch(show, scene):
    page = show("eval", scene)
    before = totals(page)
    page.drag(on_chart(page, 0.51), on_chart(page, 0.79))
    assert span(page) == ["2 s to 3.2 s"]
    assert check_totals(page, scene).keys() == before.keys()
    assert totals(page)["texture_fetch_stall"][0] > 2 * before["texture_fetch_stall"][0]
    page.click("#reset")
    assert totals(page) == before


@pytest.mark.parametrize("saved, run, shown", [
    ("db", ["--interval=1ms", *FEW], FEW),
    ("db", ["--interval=50ms", "--group=SP", "--all"], ["--group=SP", "--expr=r=rows/time"]),
    ("db", ["--interval=10ms", *FEW], [*FEW, "--interval=70ms"]),
    ("csv", ["--interval=20ms", "--metric=gpu_busy", "--counter=CP_BUSY_CYCLES",
             "--counter=CP_ALWAYS_COUNT"], []),
], ids=["many-rows", "passes", "longer-rows", "saved-ratio"])
def test_zoomed_totals_match_the_cli_around_gaps(show, tmp_path, saved, run, shown):
    path = tmp_path / f"run.{saved}"
    cli("--device", FAULTS, "--duration=5s", *run, "-o", path)
    page = show("eval", path, *shown)
    statuses = set()
    for start, end in (0.1, 0.4), (1.1, 1.3), (0.9, 3.7), (4.2, 4.21):
        type_span(page, start, end)
        found = check_totals(page, path, *shown)
        assert len(found) >= len(totals(page)) - 1
        statuses |= {remark.split()[0] for _, remark in found.values()}
    assert "partial" in statuses and len(statuses) >= 3


def test_saved_rows_of_several_passes_add_up(show, tmp_path):
    path = tmp_path / "run.json"
    cli("--device", SCENE, "--duration=1s", "--interval=100ms", "--group=VSC", "--all", "-o", path)
    page = show("eval", path)
    type_span(page, 0.3, 0.7)
    found = check_totals(page, path)
    assert found == totals(page) and any("scaled" in remark for _, remark in found.values())


def test_rows_that_each_hold_one_pass_add_up(show, tmp_path):
    """As frames do."""
    path = record(tmp_path / "run.db", "--group=VSC", "--all", "--interval=100ms", "--count=20",
                  device=FAULTS)
    sql(path, "UPDATE samples SET row = rowid")
    page = show("eval", path)
    assert "missing_input" in page.texts("#legend")[0]
    type_span(page, 0.8, 1.9)
    assert check_totals(page, path) == totals(page)
    type_span(page, 0.5, 0.9)
    assert any("scaled" in remark for _, remark in check_totals(page, path).values())


def test_levels_blanks_and_what_does_not_add_up(show, tmp_path):
    rng, count = random.Random(1), 9000
    path = write_csv(tmp_path / "in.csv",
                     time_ns=[10**7 * i * (i + 1) // 2 for i in range(1, count)],
                     duration_ns=[10**7 * i for i in range(1, count)],
                     a=[rng.choice(["", 3, 40, 500]) for _ in range(count)],
                     clock=[rng.randrange(1, 9) for _ in range(count)], other=range(count))
    args = [path, "--sum=a", "--mean=clock", "--metric=clock", "--metric=other", "--expr=r=a/time",
            "--expr=top=max(a,2*a)/rows", "--expr=each=1/time", "--expr=per=a/clock"]
    page = show("eval", *args)
    page.drag(on_chart(page, 0.2), on_chart(page, 0.3))
    found = check_totals(page, *args)
    assert {"clock", "r"} <= found.keys() and not {"other", "each", "per"} & found.keys()
    assert totals(page)["each"] == (None, "no total for this stretch")


def test_a_live_report_has_the_same_totals(show, scene):
    page = show("--device", SCENE, "--interval=100ms", "--count=40", *FEW)
    type_span(page, 1, 2.5)
    assert len(check_totals(page, scene)) == 2


def test_a_cut_report_keeps_the_times_of_the_run(show, scene):
    page = show("eval", scene, *FEW, "--from=2s", "--to=3s")
    assert read_at(page, 0.05).endswith("row 20, 2 s to 2.1 s")
    page.drag(on_chart(page, 0.5), on_chart(page, 1))
    assert span(page) == ["2.5 s to 3 s"] and len(check_totals(page, scene)) == 2


def test_keys_read_and_zoom(show, scene):
    page = show("eval", scene, *FEW)
    page.tab_to(".plot")
    page.press("ArrowRight", "PageDown")
    assert page.texts("#tooltip") == ["600,000,000 Hz\nrow 5, 0.5 s to 0.6 s"]
    page.press("ArrowRight", "ArrowRight", modifiers=SHIFT)
    page.press("Enter")
    assert span(page) == ["0.5 s to 0.8 s"] and len(check_totals(page, scene)) == 2
    page.press("End", "ArrowRight", "Tab")
    page.settle()
    value = cli_json("eval", scene, *FEW)[8]["values"]["texture_l1_miss"]
    assert page.texts("#tooltip") == [f"{value:.4g} %\nrow 8, 0.8 s to 0.9 s"]
    page.press(*"++++++")
    assert span(page) == ["0.8 s to 0.9 s"]
    page.press("ArrowLeft")
    assert span(page) == ["0.7 s to 0.8 s"]
    page.press("-")
    assert span(page) != ["0.7 s to 0.8 s"] and check_totals(page, scene)
    page.press("0", "End")
    assert not span(page) and page.texts("#tooltip")[0].endswith("row 39, 3.9 s to 4 s")


def test_fingers_read_and_zoom_on_a_phone(show, scene):
    page = show("eval", scene, *FEW, size=PHONE)
    for share, row in (0.01, 0), (0.51, 20), (0.99, 39):
        page.touch([on_chart(page, share)])
        box = page.box("#tooltip")
        assert f"row {row}," in page.texts("#tooltip")[0]
        assert box["left"] >= 0 and box["right"] <= PHONE[0] and box["bottom"] <= PHONE[1]

    page.touch(*([on_chart(page, share)] for share in (0.25, 0.5, 0.75)))
    assert span(page) == ["1 s to 3 s"] and len(check_totals(page, scene)) == 2
    assert page.box("#bar")["height"] < PHONE[1] / 7
    assert page.ask("document.documentElement.scrollWidth") == PHONE[0]
    page.touch(*([on_chart(page, 0.5 - apart), on_chart(page, 0.5 + apart)]
                 for apart in (0.2, 0.3, 0.4)))
    assert span(page) == ["1.5 s to 2.5 s"]
    for button, after in ("later", ["2 s to 3 s"]), ("zoom-out", ["1.5 s to 3.5 s"]), ("reset", []):
        page.tap(f"#{button}")
        assert span(page) == after

    (x, y), top = on_chart(page, 0.5), page.ask("scrollY")
    page.touch(*([(x, y + step)] for step in (0, -30, -60, -90)))
    assert page.comes_true(f"scrollY > {top}") and not span(page)


def write_kernels(path, names):
    """Dispatch i lasts 1 + i % 5 microseconds and has i waves."""
    with path.open("w") as file:
        csv.writer(file).writerows([
            ["Dispatch_Id", "Agent_Id", "Kernel_Name", "Counter_Name", "Counter_Value",
             "Start_Timestamp", "End_Timestamp"],
            *([i + 1, "Agent 2", name, "SQ_WAVES", i, 10**4 * (i + 1),
               10**4 * (i + 1) + 1000 * (1 + i % 5)]
              for i, name in enumerate(names))])
    return path


def test_kernels_are_totalled_by_their_full_names(show, tmp_path):
    names = [f"void gemm<{'Tile<128, 64>, ' * 20}{i}>()" for i in range(5)]
    path = write_kernels(tmp_path / "7_counter_collection.csv", names * 2000)
    page = show("eval", path, "--metric=SQ_WAVES", size=PHONE)
    wanted = [[name, "2,000", f"{2 * (i + 1)}", f"{sum(range(i, 10000, 5)):,}"]
              for i, name in enumerate(names)]
    assert page.table("#scopes") == wanted[::-1]
    assert page.ask("document.documentElement.scrollWidth") == PHONE[0]
    page.tab_to("#scopes th button")
    page.press("Enter")
    assert page.table("#scopes") == wanted
    page.tap("#scopes th:last-child button")
    assert page.table("#scopes") == wanted[::-1]
    page.fill("#filter", "3>()")
    assert page.table("#scopes") == [wanted[3]]


def test_no_options_are_named_for_a_file_that_cannot_be_cut(show, tmp_path):
    path = write_kernels(tmp_path / "7_counter_collection.csv", ["blur"] * 10)
    cli("eval", path, "--from=20us", status=1)
    page = show("eval", path, "--metric=SQ_WAVES")
    type_span(page, 0.00002, 0.00005)
    assert "--from" not in page.texts("#stretch")[0]
    assert totals(page) == {"SQ_WAVES": (2 + 3 + 4, "ok")}


def test_names_beyond_the_limit_are_counted(show, tmp_path):
    path = write_kernels(tmp_path / "7_counter_collection.csv", [f"k{i}" for i in range(10050)])
    page = show("eval", path, "--by=kernel", "--metric=SQ_WAVES")
    assert "10,000 names are listed, which leaves out 50 kernels" in page.texts("#scopes .note")[0]
    page.fill("#filter", "k9999")
    assert page.table("#scopes") == [["k9999", "1", "0.005", "9,999"]]


@pytest.mark.parametrize("scope", ["", "frame"])
def test_the_worst_frames_are_listed_and_lead_to_their_place(show, tmp_path, scope):
    lengths, now = [16] * 6000, 0
    lengths[77], lengths[4321], lengths[5000] = 40, 90, 33
    with (tmp_path / "frames.json").open("w") as file:
        for row, ms in enumerate(lengths):
            now += ms * 10**6
            print(json.dumps({"row": row, "scope": scope, "time_ns": now, "duration_ns": ms * 10**6,
                              "drained": True, "values": {"draws": row}, "status": {}}), file=file)
    page = show("eval", file.name)
    assert not page.table("#scopes")
    assert page.table("#longest")[:3] == [
        ["4,321", "90", "69.16", "4,321"], ["77", "40", "1.232", "77"],
        ["5,000", "33", "80.1", "5,000"]]
    assert "p95 16 ms, longest 90 ms" in page.texts("#lengths p")[0]
    page.click("#longest a")
    assert "from 16 to 90\nframes 4,320 to 4,321" in read_at(page, 0.5)


@pytest.mark.parametrize("selection", [FEW, ["--group=SP", "--all"]], ids=["one-pass", "passes"])
def test_gaps_are_listed_once_and_statuses_explained(show, tmp_path, selection):
    path = record(tmp_path / "run.db", *selection, "--interval=100ms", "--count=20", device=FAULTS)
    page = show("eval", path)
    gaps = page.table("#gaps")
    assert [cause.split(":")[0] for _, cause, _ in gaps] == ["reset", "asleep"]
    for (when, _, _), (start, end) in zip(gaps, [(0.25, 0.25), (1.01, 1.39)]):
        shown = [float(time) for time in re.findall(r"([\d.]+) s", when)]
        assert start - 0.1 <= shown[0] <= start and end <= shown[1] <= end + 0.1

    statuses = [row["status"].get(name, "ok")
                for row in cli_json("eval", path) for name in row["values"]]
    listed = {name: (share, meaning) for name, share, meaning in page.table("#statuses")}
    assert set(statuses) <= listed.keys()
    for name, (share, meaning) in listed.items():
        assert float(share.split()[-1][:-1]) == pytest.approx(
            100 * statuses.count(name) / len(statuses), abs=0.1)
        assert meaning.endswith(".")


def test_the_filter_finds_words_in_names_descriptions_and_formulas(show, scene):
    page = show("eval", scene, *FEW, "--metric=gpu_busy")
    for words, names in [("L1_MISS", ["texture_l1_miss"]), ("display waiting", ["gpu_busy"]),
                         ("cp_always", ["gpu_busy", "gpu_frequency"]), ("zebra", [])]:
        page.fill("#filter", words)
        assert sorted(page.texts("#charts h3")) == names
        assert sorted(row[0] for row in page.table("#summary")) == names
        assert page.texts("#nothing") == ["" if names else "Nothing matches “zebra”."]


def test_findings_use_counters_that_no_chart_needs(show, tmp_path):
    """An a830 in a softmax window that its source calls 98% idle."""
    path = tmp_path / "softmax.csv"
    path.write_text("time,CP_ALWAYS_COUNT,RBBM_US_STATUS_MASKED\n0.062102,17456465,232841\n")
    page = show("eval", path, "--arch=a830")
    assert page.texts(".finding h3") == ["Not limited by the GPU"]
    assert show("diff", path, path, "--arch=a830").texts(".finding h3") == [
        "Not limited by the GPU"] * 2


@pytest.mark.parametrize("selection", ["--metric=texture_l1_miss", "--expr=each=time/rows"])
def test_a_files_findings_do_not_depend_on_the_selection(show, scene, selection):
    """The scene has these limits by construction, and in this order of GPU time."""
    page = show("eval", scene, selection, "--from=500ms", "--to=3200ms")
    assert page.texts(".finding h3") == [
        "Limited by texture reads", "Limited by shader arithmetic", "Limited by vertex work"]
    assert "would settle more" not in page.texts("#findings")[0]
    assert len(page.texts("#charts h3")) == 1
    type_span(page, 1, 2)
    check_totals(page, scene, selection)


def test_diff_shows_both_runs(show, scene, tmp_path):
    tuned = record(tmp_path / "tuned.db", "--interval=30ms", "--duration=3s",
                   device=SCENE + ",workload=tuned")
    page = show("diff", scene, tuned, *FEW)
    changes = {row["name"]: row for row in cli_json("diff", scene, tuned, *FEW)}
    assert [row[:3] for row in page.table("#changes")] == [
        ["texture_l1_miss", f"{changes['texture_l1_miss']['change_percent']:.1f}%", "better"],
        ["gpu_frequency", "0.0%", "same"]]
    assert read_at(page, 0.9).endswith("B: not measured")
    type_span(page, 2, 2.8)
    assert len(check_totals(page, scene)) == len(check_totals(page, tuned, run=1)) == 2


def test_diff_says_what_weakens_the_comparison(show, tmp_path):
    a, b = tmp_path / "a.csv", tmp_path / "b.csv"
    a.write_text("time,CP_ALWAYS_COUNT\n1,680000000\n")
    b.write_text("time,CP_ALWAYS_COUNT,CP_BUSY_CYCLES\n1,520000000,1000\n")
    lone, clock = show("diff", a, b, "--arch=a630").texts("#facts .warning")
    assert lone.startswith(f"Only in {b}, so not compared: ") and "gpu_busy" in lone
    assert clock == "The GPU clock differs: 680 MHz, then 520 MHz."
    a630, a740 = (record(tmp_path / f"{chip}.db", "--count=1", device=f"sim:{chip},clock=virtual")
                  for chip in ("a630", "a740"))
    assert "The chip differs: a630, then a740." in show("diff", a630, a740).texts("#facts .warning")
    assert f"Only {a630} is simulated." in show("diff", a, a630, "--arch=a630").texts("#facts p")
    assert not show("diff", a, a, "--arch=a630").texts("#facts .warning")


# The colour of an element's text, and the first background behind it.
COLOURS = """[getComputedStyle(e).color, (function behind(at) {
    const colour = getComputedStyle(at).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(at.parentElement) : colour;
})(e)]"""


def luminance(colour):
    """As WCAG 2 defines it."""
    parts = [int(x) / 255 for x in re.fullmatch(r"rgb\((\d+), (\d+), (\d+)\)", colour).groups()]
    linear = [x / 12.92 if x <= 0.04045 else ((x + 0.055) / 1.055) ** 2.4 for x in parts]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_enough_contrast(show, scene, tmp_path, scheme):
    faulty = record(tmp_path / "b.db", "--interval=100ms", "--count=20", device=FAULTS)
    page = show("diff", scene, faulty, size=DESKTOP, scheme=scheme)
    page.click("#changes .more")
    page.click("#zoom-in")
    read_at(page, 0.5)
    assert all(page.texts(kind) for kind in (".better", ".worse", ".warning", "#tooltip"))
    for pair in set(map(tuple, page.each("body :not(.cursor)", COLOURS))):
        dark, light = sorted(map(luminance, pair))
        assert (light + 0.05) / (dark + 0.05) >= 4.5, pair


def test_hostile_text_stays_text(show, tmp_path):
    path = record_hostile(tmp_path / "run.db")
    for command in ["eval", path], ["diff", path, path]:
        page = show(*command)
        assert page.texts("#charts h3") == page.texts("#charts h2") == HOSTILE
        assert HOSTILE[0] in read_at(page, 0.01) and HOSTILE[0] in page.texts("td.name")
        assert page.ask("[document.title !== 'broken', document.scripts.length, "
                        "document.images.length]") == [True, 2, 0]


def test_a_million_samples_keep_their_one_spike(show, tmp_path):
    values = [1 + i % 7 for i in range(1_000_000)]
    values[750_123] = 9000
    page = show("eval", write_csv(tmp_path / "in.csv", x=values), "--sum=x")
    assert "from 1 to 9,000" in read_at(page, 0.7501)
    pixels = pixels_across(page)
    shares = [x / len(pixels) for x, (*_, opacity) in enumerate(pixels) if opacity]
    assert shares and all(abs(share - 0.75) < 0.003 for share in shares)
    type_span(page, 256 * 2900, 256 * 3000)
    assert totals(page) == {"x": (sum(values[256 * 2900:256 * 3000]), "ok")}


@pytest.mark.parametrize("row", [0, 3999])
def test_a_spike_at_either_end_is_painted(show, tmp_path, row):
    values = [9000 if i == row else 1 for i in range(4000)]
    pixels = pixels_across(show("eval", write_csv(tmp_path / "in.csv", x=values), "--sum=x"))
    assert [x for x, (*_, opacity) in enumerate(pixels) if opacity] == [row and len(pixels) - 1]


@pytest.mark.parametrize("count", [19, 400])
def test_the_size_is_bounded_however_many_metrics_there_are(tmp_path, count):
    path = write_csv(tmp_path / "in.csv", x=range(1, 8193))
    exprs = [f"--expr=y{i}=-x/{i + 3}e200" for i in range(count)]
    assert len(cli("eval", path, *exprs, "--format=html").stdout) < 5e6
    assert len(cli("diff", path, path, *exprs, "--format=html").stdout) < 5e6
