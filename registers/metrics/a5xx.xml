#include "common.xml"
# SPDX-License-Identifier: MIT
# Where a5xx differs from the common set. No other tool has a5xx metrics.
# The clock stops while the GPU sleeps, and the 19.2 MHz timer with it, which gives the time awake.
# max(CP_ALWAYS_COUNT, time) makes a GPU that slept throughout 0% busy, in place of 0 / 0.

<a5xx base="common">
  <metric name="gpu_busy_cycles" category="GPU" unit="cycles" better="lower"
    expr="RBBM_STATUS_MASKED"
    descr="Clock cycles in which the GPU had work. Per frame, it is a cost that depends little on the clock."
  ></metric>
  <metric name="gpu_awake" category="GPU" unit="percent" unverified="1"
    expr="100 * RBBM_ALWAYS_ON / (19200000 * time)"
    descr="The share of the time in which the GPU's clock ran. Well below 100, the GPU sleeps between frames and is not the limit."
  ></metric>
  <metric name="gpu_frequency" category="GPU" unit="Hz" unverified="1"
    expr="19200000 * CP_ALWAYS_COUNT / RBBM_ALWAYS_ON"
    descr="The average core clock while the GPU was awake. It changes with load and heat, so check it before comparing two runs."
  ></metric>
  <metric name="gpu_busy" category="GPU" unit="percent" better="lower" unverified="1"
    expr="gpu_awake * gpu_busy_cycles / max(CP_ALWAYS_COUNT, time)"
    descr="The share of the time in which the GPU had work. Well below 100, it is waiting for the CPU or the display."
  ></metric>
  <metric name="command_processor_busy" category="GPU" unit="percent" better="lower" unverified="1"
    expr="gpu_awake * CP_BUSY_CYCLES / max(CP_ALWAYS_COUNT, time)"
    descr="The share of the time in which the command processor had work. Far above gpu_busy, commands cost more than drawing does."
  ></metric>
  <metric name="average_preemption_delay" category="GPU" unit="us" better="lower" unverified="1"
    expr="1000000 * CP_PREEMPTION_REACTION_DELAY / (gpu_frequency * CP_NUM_PREEMPTIONS / 2)"
    descr="How long urgent work waited for the GPU to yield. Long draws and dispatches raise it."
  ></metric>

  <metric name="shaders_stalled" category="Shaders" unit="percent" better="lower" unverified="1"
    expr="100 * SP_SCHEDULER_NON_WORKING / shader_unit_cycles"
    descr="The share of busy time in which shaders held work but ran none of it. The stall metrics say what they waited for."
  ></metric>

  <metric name="stalled_on_system_memory" category="Stalls" unit="percent" better="lower" unverified="1"
    expr="100 * UCHE_STALL_CYCLES_VBIF / gpu_busy_cycles"
    descr="The share of the GPU's busy time in which the L2 cache waited on system memory. If it is high, move fewer bytes."
  ></metric>

  <metric name="texture_memory_read" category="Memory" unit="bytes/s" unverified="1"
    expr="32 * UCHE_VBIF_READ_BEATS_TP / time"
    descr="What the texture pipes read from system memory, buffer loads included. It is often the largest use of bandwidth and of power."
  ></metric>
</a5xx>
