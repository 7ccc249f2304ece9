#include "common.xml"
# SPDX-License-Identifier: MIT
# Where a5xx differs from the common set. No other tool has a5xx metrics.

<a5xx base="common">
  <metric name="gpu_busy_cycles" category="GPU" unit="cycles" better="lower"
    expr="RBBM_STATUS_MASKED"
    descr="Clock cycles in which the GPU had work. Per frame, it is a cost that depends little on the clock."
  ></metric>
  <metric name="command_processor_busy" category="GPU" unit="percent" better="lower"
    expr="100 * CP_BUSY_CYCLES / CP_ALWAYS_COUNT"
    descr="The share of clock cycles in which the command processor had work. Far above gpu_busy, commands cost more than drawing does."
  ></metric>

  <metric name="shaders_stalled" category="Shaders" unit="percent" better="lower" unverified="1"
    expr="100 * SP_SCHEDULER_NON_WORKING / shader_unit_cycles"
    descr="The share of busy time in which shaders held work but ran none of it. The stall metrics say what they waited for."
  ></metric>

  <metric name="vertex_fetch_stall" category="Stalls" unit="percent" better="lower" unverified="1"
    expr="100 * PC_STALL_CYCLES_VFD / gpu_busy_cycles"
    descr="GPU time lost waiting for vertex data. If it is high, shrink the attributes or store them together."
  ></metric>
  <metric name="stalled_on_system_memory" category="Stalls" unit="percent" better="lower" unverified="1"
    expr="100 * UCHE_STALL_CYCLES_VBIF / gpu_busy_cycles"
    descr="GPU time in which the L2 cache waited on system memory. If it is high, move fewer bytes."
  ></metric>

  <metric name="texture_memory_read" category="Memory" unit="bytes/s" better="lower" unverified="1"
    expr="32 * UCHE_VBIF_READ_BEATS_TP / time"
    descr="Texture data read from system memory. It is often the largest use of bandwidth and of power."
  ></metric>
</a5xx>
