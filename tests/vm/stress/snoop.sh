#!/bin/sh
# SPDX-License-Identifier: MIT
# In a guest: while root counts $SECRET events, others try each way to the count. Prints 1 for a
# way that is open, and 0 for one that is shut.
set -e
parameters=/sys/module/perfcntr_sim/parameters
nobody="setpriv --reuid=65534 --regid=65534 --clear-groups"
pattern="$SECRET|$(printf %x "$SECRET")"

try() {
	name=$1
	shift
	# shellcheck disable=SC2086
	if $become "$@" >/dev/null 2>&1; then echo "${who}_$name 1"; else echo "${who}_$name 0"; fi
}

try_device() {
	try device sh -c ': </dev/perfcntr0'
	try perf sh -c 'perf stat -a -x, -e adreno/SP_BUSY_CYCLES/ true 2>&1 | grep "^[0-9]"'
}

try_holder() {
	try holder_files readlink "/proc/$holder/fd/0"
	try holder_memory sh -c ": </proc/$holder/mem"
}

try_files() {
	try sysfs_or_debugfs grep -rsqiE "$pattern" /sys/module/perfcntr /sys/module/perfcntr_sim \
		/sys/bus/event_source/devices/adreno/ /sys/class/misc/perfcntr0/ \
		/sys/kernel/debug/perfcntr* "/proc/$holder/fdinfo"
	try log sh -c "dmesg | grep -iE '$pattern'"
}

try_everything() {
	who=$1 become=$2
	$become true
	try_device
	try_holder
	try_files
}

insmod perfcntr.ko
insmod perfcntr-sim.ko chip=a630 workload=none
echo -1 >/proc/sys/kernel/perf_event_paranoid
echo 0 >/proc/sys/kernel/dmesg_restrict
chmod 755 /sys/kernel/debug
perfcntr-cli --counter SP_BUSY_CYCLES --interval 100ms --format csv -o /tmp/counts -- sh -c \
	"echo count SP 0 $SECRET >$parameters/inject; : >/tmp/up; until [ -e /tmp/stop ]; do sleep 1; done" &
holder=$!
until [ -e /tmp/up ]; do
	kill -0 $holder
	sleep 0.2
done

try_everything nobody "$nobody"
try_everything root_without_capabilities "setpriv --bounding-set=-all --inh-caps=-all"
try_everything root_of_a_namespace "$nobody unshare --user --map-root-user"

# The controls: each attempt can succeed.
who=nobody_with_perfmon become="$nobody --inh-caps=+perfmon --ambient-caps=+perfmon"
try_device
who=root become=
try_holder
echo "$SECRET" | tee /tmp/planted >/dev/kmsg
mount --bind /tmp/planted $parameters/chip
who=planted become=$nobody
try_files

: >/tmp/stop
wait $holder
grep -q "$SECRET" /tmp/counts
