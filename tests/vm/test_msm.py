# SPDX-License-Identifier: MIT
"""Measuring beside Debian's msm driver, on the modelled GPU.

The rig fails a boot after any access to the GPU while it is off, any write to a reserved slot, and
any unsafe write to a select, so every test here checks those too.
"""

from dataclasses import dataclass

import pytest

from support import EXHAUSTIVE, cli_json
from vm.msm.scenarios import COUNTERS, Scenarios, after, weight

pytestmark = pytest.mark.guest
scenario = Scenarios()


@dataclass
class Board:
    chip: str
    kernel: str

    @property
    def zeroes_on_switch(self):
        return self.chip != "a530"

    def listing(self, what):
        return cli_json("list", what, "--device", f"sim:{self.chip}")

    def fill(self):
        """A counter for every free slot. Twins get different ids, or a mix-up would not show."""
        counters, slots, chosen = self.listing("counters"), self.listing("slots"), {}
        for group in {slot["group"] for slot in slots}:
            free = sum(slot["group"] == group and not slot["reserved"] for slot in slots)
            offered = [counter for counter in counters if counter["group"] == group]
            for counter in (offered[::-1] if group.startswith("BV_") else offered)[:free]:
                chosen[f"{group}.{counter['name'].split('.')[-1]}"] = (group, counter["id"])
        return chosen

    def top_slot(self, group):
        return max(slot["slot"] for slot in self.listing("slots") if slot["group"] == group)


def on(chip, kernel, *marks):
    return pytest.param(Board(chip, kernel), id=f"{chip}-{kernel}", marks=marks)


@pytest.fixture(scope="module", params=[
    on("a530", "6.12"), on("a630", "6.12"), on("a660", "6.12"), on("a740", "6.12"),
    on("a530", "6.1"), on("a630", "6.1"),
    on("a650", "6.12", pytest.mark.deep), on("a730", "6.12", pytest.mark.deep),
    on("a660", "6.1", pytest.mark.deep), on("a530", "7.3", pytest.mark.deep),
    on("a630", "rt", pytest.mark.deep), on("a530", "debug", *EXHAUSTIVE),
    on("a740", "debug", *EXHAUSTIVE),
])
def board(request):
    return request.param


@pytest.fixture(scope="module")
def boot(board):
    setup = f"""
        FILL={",".join(board.fill())}
        TOP_LRZ={board.top_slot("LRZ")} TOP_SP={board.top_slot("SP")} TOP_TP={board.top_slot("TP")}
        insmod perfcntr.ko
    """
    return scenario.boot(setup, "calm", msm=board.chip, kernel=board.kernel)


@pytest.fixture
def out(boot, request):
    return boot(request)


def assert_right_or_marked(rows):
    """A count that mixed two countables, or spanned a reset, would not be a multiple."""
    for row in rows:
        for name, counter in COUNTERS.items():
            value = row["values"][name]
            assert name in row["status"] if value is None else value % weight(*counter) == 0


@scenario("perfcntr-cli --group SP --format json -- gpu-model burst 1000")
def test_group_gives_exact_counts_on_a_gpu_that_was_never_opened(board, out):
    ids = {counter["name"]: ("SP", counter["id"]) for counter in board.listing("counters")
           if counter["group"] == "SP" and counter["name"] in out.rows[0]["values"]}
    assert len(ids) > 5
    assert out.counts(0, ids) == after(1000, ids)
    assert not out.rows[0]["simulated"]


@scenario("gpu-model thaw; perfcntr-cli $SELECTION --duration 200ms")
def test_running_gpu_gives_counts(out):
    assert all(out.counts(0).values())
    assert_right_or_marked(out.rows)


@scenario("power_off; calm; msm-client read $FILL 'gpu-model burst 10000000'")
def test_every_slot_and_twin_counts_its_own_countable_across_a_carry(board, out):
    counters = board.fill()
    assert ("BV_LRZ" in dict(counters.values())) == board.chip.startswith("a7")
    assert out.counts(0, counters) == after(10_000_000, counters)


@scenario("""
    msm-client read $COUNTERS 'echo 600 >$GPU/power/autosuspend_delay_ms
        gpu-model burst 500; sleep 1.3; gpu-model burst 500'
    await 'gpu-model stats | grep -q "powered 0"'
    gpu-model stats; sleep 0.1; gpu-model stats
""")
def test_gpu_stays_awake_while_measured_and_sleeps_afterwards(out):
    assert out.counts(0) == after(1000)
    assert out.figures["powered"] == [0, 0]
    assert out.gain("reads") == 0


@scenario("""
    msm-client read $COUNTERS 'gpu-model burst 1000; gpu-model stats' "$HANG" settle \
        'gpu-model burst 1000; gpu-model stats'
""")
def test_hang_is_recovered_and_the_interval_marked(out):
    assert out.gain("resets") > 0 and out.figures["hung"] == [0, 0]
    assert out.counts(0) == after(1000)
    assert out.counts(1) == dict.fromkeys(COUNTERS) and out.reasons(1) == {"reset"}
    assert out.counts(3) == after(1000)


@scenario("""
    gpu-model thaw
    perfcntr-cli $SELECTION --interval 20ms -o /tmp/hang.json -- sh -c "
        sleep 0.1; $HANG
        until gpu-model slot TP $TOP_TP | grep -q 'select 1'; do sleep 0.05; done; sleep 0.5"
    cat /tmp/hang.json
""")
def test_stream_marks_a_hang_and_repairs_itself(out):
    marked = [index for index in range(len(out.rows)) if "reset" in out.reasons(index)]
    assert marked
    assert any(all(out.counts(index).values()) for index in range(marked[-1], len(out.rows)))
    assert_right_or_marked(out.rows)


@scenario("""
    msm-client submit; gpu-model hang
    msm-client read $COUNTERS settle 'gpu-model burst 1000'
""")
def test_measuring_starts_on_a_hung_gpu(out):
    assert out.counts(1) == after(1000)


@scenario("""
    msm-client read $COUNTERS 'gpu-model stats
        gpu-model burst 500; msm-client submit; msm-client submit; gpu-model burst 500
        gpu-model stats'
    msm-client submit; msm-client submit; gpu-model stats
""")
def test_counts_survive_the_submits_of_other_processes(board, out):
    assert out.counts(0) == after(1000)
    start, end, later = out.figures["zeroings"]
    assert end == start
    assert (later > end) == board.zeroes_on_switch, "SYSPROF ends with the measurement"


@scenario("""
    power_off; calm; gpu-model busy; gpu-model stats
    msm-client read $COUNTERS 'gpu-model burst 1000'
    gpu-model stats
""")
def test_gpu_that_is_always_busy_is_programmed_through_the_ring(out):
    assert out.counts(0) == after(1000)
    assert out.gain("ring_selects") >= 3


@scenario("""
    perfcntr-cli --counter CP_ALWAYS_COUNT -- sh -c '
        gpu-model busy; msm-client perf SP_BUSY_CYCLES "gpu-model burst 1000"
        gpu-model idle; msm-client perf SP_BUSY_CYCLES "gpu-model burst 1000; sleep 0.5"'
""")
def test_perf_event_has_no_running_time_on_a_gpu_too_busy_to_program(out):
    assert out.figures["perf"] == [0, 1000 * weight("SP", 0)]
    busy, idle = out.figures["perf_enabled"]
    assert busy > 0 and out.figures["perf_running"] == [0, idle]


@scenario("""
    msm-client read $COUNTERS "gpu-model steal LRZ $TOP_LRZ 9; gpu-model burst 1000" settle \
        'gpu-model burst 1000'
""")
def test_stolen_select_is_marked_and_taken_back(out):
    assert out.counts(0) == after(1000) | {"LRZ_STARVE_CYCLES_RAS": None}
    assert out.reasons(0) == {"stolen"}
    assert out.counts(2) == after(1000)


@scenario("""
    msm-client read $COUNTERS "gpu-model steal SP $TOP_SP 9" settle 'gpu-model burst 1000'
""")
def test_select_stolen_from_sp_is_seen_only_where_the_cpu_may_read_it(board, out):
    if board.chip == "a530":
        assert not out.reasons(0)
    else:
        assert out.reasons(0) == {"stolen"} and out.counts(2) == after(1000)


@scenario("""
    gpu-model thaw; gpu-model stats
    perfcntr-cli $SELECTION --interval 1ms -o /tmp/naps.json -- sh -c '
        echo 0 >$GPU/power/autosuspend_delay_ms
        for _ in 1 2 3 4 5 6 7 8; do
            until gpu-model stats | grep -q "powered 0"; do sleep 0.01; done
            msm-client submit
        done'
    gpu-model stats; cat /tmp/naps.json
""")
def test_no_access_while_a_sampled_gpu_keeps_falling_asleep(out):
    assert out.gain("resets") >= 8
    assert "asleep" in set().union(*map(out.reasons, range(len(out.rows))))
    assert_right_or_marked(out.rows)


@scenario("""
    if [ -d /sys/bus/platform/devices/*.gmu ]; then
        msm-client read $COUNTERS 'gpu-model burst 1000' '
            for _ in $(seq 100); do
                gpu-model collapse; sleep 0.1
                if dmesg | grep "no longer measuring"; then break; fi
            done
            gpu-model stats' 'msm-client submit; gpu-model burst 1000; sleep 0.1' 'gpu-model stats'
    fi
""")
def test_one_power_collapse_ends_all_access_whatever_the_kernels_version(board, out):
    if board.chip == "a530":
        assert not out.text.strip()  # it has no GMU
        return
    assert out.counts(0) == after(1000)
    assert "powers off between frames" in out.text
    assert out.counts(2) == dict.fromkeys(COUNTERS) and out.reasons(2) == {"asleep"}
    assert out.gain("submits") > 0 and out.gain("reads") == out.gain("writes") == 0


@scenario("rmmod perfcntr; test ! -e /dev/perfcntr0; msm-client submit; power_off; gpu-model stats")
def test_msm_carries_on_after_the_module_is_unloaded(out):
    assert out.figures["powered"] == [0]
