#include "common.xml"
# SPDX-License-Identifier: MIT
# What a6xx adds to the common set. Later generations inherit it.

<a6xx base="common">
  <metric name="gpu_busy_cycles" category="GPU" unit="cycles" better="lower"
    expr="CP_BUSY_CYCLES"
    descr="Clock cycles in which the GPU had work. Per frame, it is a cost that depends little on the clock."
  ></metric>

  <metric name="shader_alu_capacity_utilized" category="Shaders" unit="percent" unverified="1"
    expr="100 * (vertex_alu_instructions + fragment_alu_instructions) / (4 * 64 * SP_BUSY_CYCLES)"
    descr="Arithmetic done against what the busy shaders could have done. Well below time_alus_working, waves are partly empty or diverge."
  ></metric>
  <metric name="time_shading_vertices" category="Shaders" unit="percent" unverified="1"
    expr="100 * SP_ANY_EU_WORKING_VS_STAGE / (SP_ANY_EU_WORKING_VS_STAGE + SP_ANY_EU_WORKING_FS_STAGE)"
    descr="The part of all shader work that was on geometry, binning included."
  ></metric>
  <metric name="time_shading_fragments" category="Shaders" unit="percent" unverified="1"
    expr="100 * (SP_ANY_EU_WORKING_FS_STAGE - SP_ANY_EU_WORKING_CS_STAGE) / (SP_ANY_EU_WORKING_VS_STAGE + SP_ANY_EU_WORKING_FS_STAGE)"
    descr="The part of all shader work that was on fragments. The hardware counts compute in the fragment stage; it is taken out here."
  ></metric>
  <metric name="time_compute" category="Shaders" unit="percent" unverified="1"
    expr="100 * SP_ANY_EU_WORKING_CS_STAGE / (SP_ANY_EU_WORKING_VS_STAGE + SP_ANY_EU_WORKING_FS_STAGE)"
    descr="The part of all shader work that was on compute. With the shares of vertices and fragments it makes 100."
  ></metric>

  <metric name="shader_starved_by_texture" category="Stalls" unit="percent" better="lower" unverified="a6xx"
    expr="100 * SP_LOW_EFFICIENCY_STARVED_BY_TP / SP_BUSY_CYCLES"
    descr="The share of the shaders' own busy time with too little to run until the texture pipes answered. If it is high, try mipmaps, compressed formats or more waves."
  ></metric>

  <metric name="compressed_memory_write" category="Memory" unit="bytes/s" unverified="1"
    expr="32 * CMPDECMP_VBIF_WRITE_DATA / time"
    descr="Data written to system memory through the compressor, mostly render targets. Storing attachments that nothing reads raises it."
  ></metric>

  <metric name="load_store_utilization" category="Compute" unit="percent"
    expr="100 * SP_LOAD_CONTROL_WORKING_CYCLES / SP_BUSY_CYCLES"
    descr="The share of shader time in which the load and store unit worked. Near 100, it sets the pace."
  ></metric>
  <metric name="global_load_latency" category="Compute" unit="cycles" better="lower"
    expr="SP_GM_LOAD_LATENCY_CYCLES / SP_GM_LOAD_LATENCY_SAMPLES"
    descr="The average wait for a direct buffer load, one that uses no texture pipe. With low occupancy, it turns into stalls."
  ></metric>
  <metric name="global_buffer_read" category="Compute" unit="bytes/s"
    absent="buffer loads also go through the texture pipes, which count them with images; see total_memory_read and sp_memory_read"
    descr="Buffer data that came from system memory."
  ></metric>
  <metric name="global_image_compressed_read" category="Compute" unit="bytes/s" unverified="a6xx"
    expr="32 * CMPDECMP_VBIF_READ_DATA / time"
    descr="Image data read from system memory in compressed form."
  ></metric>
  <metric name="global_image_uncompressed_read" category="Compute" unit="bytes/s" unverified="a6xx"
    expr="32 * UCHE_VBIF_READ_BEATS_TP / time"
    descr="Image and buffer data that the texture pipes read from system memory without compression. Linear layouts and some usage flags force this."
  ></metric>
  <metric name="kernel_load_cycles" category="Compute" unit="percent" better="lower" unverified="1"
    expr="100 * (gpu_busy_cycles - SP_BUSY_CYCLES / NUM_SP) / CP_ALWAYS_COUNT"
    descr="The share of the time with the GPU busy but its shaders not. For compute this is launch overhead, which fewer and larger dispatches lower."
  ></metric>
</a6xx>
