# SPDX-License-Identifier: MIT
# The metrics of the bus interface, GBIF, which only KGSL lets a program read. The formulas are from
# notes in Mesa's Perfetto producer. Qualcomm's own figures for an a750 obey them.

<kgsl>
  <metric name="read_total" category="Bus" unit="bytes/s" better="lower" basis="mesa" unverified="a6xx a8xx"
    expr="BUS_BEAT_BYTES * (GBIF_AXI0_READ_DATA_TOTAL_BEATS + GBIF_AXI1_READ_DATA_TOTAL_BEATS) / time"
    descr="All that the GPU read over the system bus: Qualcomm's Read Total. Only under KGSL."
  ></metric>
  <metric name="write_total" category="Bus" unit="bytes/s" better="lower" basis="mesa" unverified="a6xx a8xx"
    expr="BUS_BEAT_BYTES * (GBIF_AXI0_WRITE_DATA_TOTAL_BEATS + GBIF_AXI1_WRITE_DATA_TOTAL_BEATS) / time"
    descr="All that the GPU wrote over the system bus: Qualcomm's Write Total. Only under KGSL."
  ></metric>
  <metric name="bus_busy" category="Bus" unit="percent" better="lower" basis="mesa" unverified="a6xx a8xx"
    expr="100 * (UCHE_STALL_CYCLES_ARBITER + GBIF_AXI0_READ_DATA_TOTAL_BEATS + GBIF_AXI1_READ_DATA_TOTAL_BEATS + GBIF_AXI0_WRITE_DATA_TOTAL_BEATS + GBIF_AXI1_WRITE_DATA_TOTAL_BEATS) / (4 * gpu_busy_cycles)"
    descr="The share of the bus's capacity that was used or waited for while the GPU had work. Qualcomm advises 25 to save the battery, and 90 at most. Only under KGSL."
  ></metric>
</kgsl>
