# SPDX-License-Identifier: MIT
"""perfcntr-cli list processes, against what Debian's msm driver puts in fdinfo."""

import re

import pytest

from support import guest, json_lines

pytestmark = pytest.mark.guest

# The first CLI hands its file to a shell, which duplicates it and forks. The second keeps its own.
# A job may still be finishing, so the list is taken between two readings that agree.
SCRIPT = r"""
set -e
insmod perfcntr.ko
chmod 666 /dev/dri/renderD128
mkfifo /tmp/never
cat >/tmp/holder <<'END'
for fd in /proc/$$/fd/*; do
    case $(readlink $fd) in /dev/dri/*) eval "exec 9<&${fd##*/}" ;; esac
done
(read -r line </tmp/never) &
echo $$ $! >/tmp/holders
wait
END
perfcntr-cli --counter SP_BUSY_CYCLES --share -- dash /tmp/holder >/dev/null & giver=$!
await '[ -s /tmp/holders ]'
perfcntr-cli --counter TP_BUSY_CYCLES -- sh -c 'touch /tmp/up; exec sleep 600' >/dev/null & own=$!
await '[ -e /tmp/up ]'
gpu_ns() { cat /proc/$1/fdinfo/* | sed -n 's/^drm-engine-gpu:.\([0-9]*\) ns/\1/p' | head -1; }
kill -STOP $giver $own
await 'before="$(gpu_ns $giver) $(gpu_ns $own)"
       perfcntr-cli list processes --format json >/tmp/list
       [ "$before" = "$(gpu_ns $giver) $(gpu_ns $own)" ]'
echo $giver $own $(cat /tmp/holders) $before
cat /tmp/list
setpriv --reuid 1000 --regid 1000 --clear-groups \
    sh -c 'exec perfcntr-cli list processes --format json 7</dev/dri/renderD128'
"""


@pytest.mark.parametrize("chip", ["a630", pytest.param("a530", marks=pytest.mark.deep)])
def test_each_file_counts_once(chip):
    result = guest(SCRIPT, msm=chip)
    facts, listed = result.stdout.split("\n", 1)
    giver, own, holder, fork, shared_ns, own_ns = map(int, facts.split())
    *as_root, as_user = json_lines(listed)

    def timed(ns):
        return None if chip == "a530" else ns

    assert (shared_ns > 0 and own_ns > 0) == (chip != "a530")
    assert {row["pid"]: (row["name"], row["gpu_ns"], row["shared"]) for row in as_root} == {
        giver: ("perfcntr-cli", timed(0), True), holder: ("dash", timed(shared_ns), True),
        fork: ("dash", timed(0), True), own: ("perfcntr-cli", timed(own_ns), False)}
    times = [row["gpu_ns"] or 0 for row in as_root]
    assert times == sorted(times, reverse=True)
    assert (as_user["name"], as_user["gpu_ns"]) == ("perfcntr-cli", timed(0))
    assert len(re.findall("other users' processes are left out", result.stderr)) == 1
