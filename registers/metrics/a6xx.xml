#include "common.xml"
# SPDX-License-Identifier: MIT
# Unverified here are the formulas that Mesa doubts, and those that borrow a scale from its a7xx
# set.

<a6xx base="common">
  <metric name="gpu_busy_cycles" category="GPU" unit="cycles" better="lower"
    expr="CP_BUSY_CYCLES"
    descr="Clock cycles in which the GPU had work. Per frame, it is a cost that depends little on the clock."
  ></metric>
  <metric name="preemptions_per_second" category="GPU" unit="1/s" better="lower"
    expr="CP_NUM_PREEMPTIONS / (2 * time)"
    descr="How often more urgent work interrupted the GPU. Each interruption counts twice in hardware, out and back, and once here."
  ></metric>
  <metric name="average_preemption_delay" category="GPU" unit="us" better="lower"
    expr="1000000 * time * CP_PREEMPTION_REACTION_DELAY / (CP_ALWAYS_COUNT * CP_NUM_PREEMPTIONS / 2)"
    descr="How long urgent work waited for the GPU to yield. Long draws and dispatches raise it."
  ></metric>

  <metric name="shader_core_utilization" category="Shaders" unit="percent"
    expr="100 * SP_BUSY_CYCLES / (time * MAX_FREQ * NUM_SP)"
    descr="Shader time against what all units could give at the top clock. Near 100, only cheaper shaders will help."
  ></metric>
  <metric name="shaders_stalled" category="Shaders" unit="percent" better="lower" unverified="1"
    expr="100 * SP_NON_EXECUTION_CYCLES / shader_unit_cycles"
    descr="The share of busy time in which shaders held work but ran none of it. The stall metrics say what they waited for."
  ></metric>
  <metric name="time_alus_working" category="Shaders" unit="percent" better="higher"
    expr="100 * SP_ALU_WORKING_CYCLES / (2 * SP_BUSY_CYCLES)"
    descr="The share of shader time spent on arithmetic. When it is high the shaders are compute-bound; when low they mostly wait."
  ></metric>
  <metric name="time_efus_working" category="Shaders" unit="percent"
    expr="100 * SP_EFU_WORKING_CYCLES / (2 * SP_BUSY_CYCLES)"
    descr="The share of shader time spent on functions such as sin, log and rsqrt. These units are few, so they saturate early."
  ></metric>
  <metric name="shader_alu_capacity_utilized" category="Shaders" unit="percent" better="higher"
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

  <metric name="vertex_fetch_stall" category="Stalls" unit="percent" better="lower" unverified="1"
    expr="100 * PC_STALL_CYCLES_VFD / (time * MAX_FREQ * NUM_SP)"
    descr="GPU time lost waiting for vertex data. If it is high, shrink the attributes or store them together."
  ></metric>
  <metric name="stalled_on_system_memory" category="Stalls" unit="percent" better="lower" unverified="1"
    expr="100 * UCHE_STALL_CYCLES_ARBITER / (time * MAX_FREQ * NUM_SP)"
    descr="GPU time in which the L2 cache waited on system memory. If it is high, move fewer bytes."
  ></metric>

  <metric name="vertex_alu_instructions" category="Instructions" better="lower"
    expr="4 * SP_VS_STAGE_FULL_ALU_INSTRUCTIONS"
    descr="Full-precision arithmetic instructions, counted once for each vertex that ran them. The hardware counts in fours."
  ></metric>
  <metric name="fragment_alu_instructions" category="Instructions" better="lower"
    expr="4 * (SP_FS_STAGE_FULL_ALU_INSTRUCTIONS + SP_FS_STAGE_HALF_ALU_INSTRUCTIONS / 2)"
    descr="Arithmetic instructions, counted once for each fragment that ran them. One of half precision counts as half."
  ></metric>
  <metric name="vertex_instructions_per_second" category="Instructions" unit="1/s"
    expr="(vertex_alu_instructions + 4 * SP_VS_STAGE_EFU_INSTRUCTIONS) / time"
    descr="Arithmetic and special-function throughput of the geometry stages."
  ></metric>
  <metric name="fragment_instructions_per_second" category="Instructions" unit="1/s"
    expr="(fragment_alu_instructions + 4 * SP_FS_STAGE_EFU_INSTRUCTIONS) / time"
    descr="Arithmetic and special-function throughput of the fragment stage."
  ></metric>
  <metric name="fragment_alu_full_per_second" category="Instructions" unit="1/s"
    expr="4 * SP_FS_STAGE_FULL_ALU_INSTRUCTIONS / time"
    descr="32-bit fragment arithmetic. What can move to 16 bits costs half as much."
  ></metric>
  <metric name="fragment_alu_half_per_second" category="Instructions" unit="1/s"
    expr="4 * SP_FS_STAGE_HALF_ALU_INSTRUCTIONS / time"
    descr="16-bit fragment arithmetic. It shows whether mediump reached the hardware."
  ></metric>
  <metric name="fragment_efu_per_second" category="Instructions" unit="1/s"
    expr="4 * SP_FS_STAGE_EFU_INSTRUCTIONS / time"
    descr="Functions such as sin, log and rsqrt in fragment shaders. Each costs several plain instructions."
  ></metric>
  <metric name="alu_per_vertex" category="Instructions" better="lower"
    expr="vertex_alu_instructions / vertices_shaded"
    descr="The arithmetic length of the average vertex shader."
  ></metric>
  <metric name="efu_per_vertex" category="Instructions" better="lower"
    expr="4 * SP_VS_STAGE_EFU_INSTRUCTIONS / vertices_shaded"
    descr="Special functions in the average vertex shader."
  ></metric>
  <metric name="alu_per_fragment" category="Instructions" better="lower"
    expr="fragment_alu_instructions / fragments_shaded"
    descr="The arithmetic length of the average fragment shader. Compute work in the same sample inflates it."
  ></metric>
  <metric name="efu_per_fragment" category="Instructions" better="lower"
    expr="4 * SP_FS_STAGE_EFU_INSTRUCTIONS / fragments_shaded"
    descr="Special functions in the average fragment shader."
  ></metric>

  <metric name="textures_per_vertex" category="Textures" better="lower"
    expr="4 * SP_VS_STAGE_TEX_INSTRUCTIONS / vertices_shaded"
    descr="Texture reads in the average vertex shader. Binning may repeat them."
  ></metric>
  <metric name="texture_l2_miss" category="Textures" unit="percent" better="lower"
    expr="100 * 2 * UCHE_VBIF_READ_BEATS_TP / UCHE_READ_REQUESTS_TP"
    descr="Texture bytes asked of the L2 cache that came from system memory. If it is high, the textures in use do not fit."
  ></metric>

  <metric name="texture_memory_read" category="Memory" unit="bytes/s" better="lower" unverified="1"
    expr="32 * (UCHE_VBIF_READ_BEATS_TP + CMPDECMP_VBIF_READ_DATA) / time"
    descr="Texture data read from system memory. It is often the largest use of bandwidth and of power."
  ></metric>
  <metric name="vertex_memory_read" category="Memory" unit="bytes/s" better="lower"
    expr="32 * UCHE_VBIF_READ_BEATS_VFD / time"
    descr="Vertex attributes read from system memory."
  ></metric>
  <metric name="average_bytes_per_fragment" category="Memory" unit="bytes" better="lower"
    expr="32 * UCHE_VBIF_READ_BEATS_TP / fragments_shaded"
    descr="Texture bytes from system memory for the average fragment. Compressed formats and mipmaps lower it."
  ></metric>
  <metric name="average_bytes_per_vertex" category="Memory" unit="bytes" better="lower"
    expr="32 * UCHE_VBIF_READ_BEATS_VFD / vertices_shaded"
    descr="Attribute bytes from system memory for the average vertex. Above the size of a vertex, fetches are wasting cache lines."
  ></metric>
  <metric name="compressed_memory_write" category="Memory" unit="bytes/s" better="lower" unverified="1"
    expr="32 * CMPDECMP_VBIF_WRITE_DATA / time"
    descr="Data written to system memory through the compressor, mostly render targets. Storing attachments that nothing reads raises it."
  ></metric>

  <metric name="global_load_instructions" category="Compute" better="lower"
    expr="4 * SP_GM_LOAD_INSTRUCTIONS"
    descr="Loads from buffers in global memory, counted for each invocation. Wider loads make fewer."
  ></metric>
  <metric name="global_store_instructions" category="Compute" better="lower"
    expr="4 * SP_GM_STORE_INSTRUCTIONS"
    descr="Stores to buffers in global memory, counted for each invocation."
  ></metric>
  <metric name="global_atomic_instructions" category="Compute" better="lower"
    expr="4 * SP_GM_ATOMICS"
    descr="Atomic operations on buffers in global memory. Those on one address run one after another."
  ></metric>
  <metric name="local_load_instructions" category="Compute" better="lower"
    expr="4 * SP_LM_LOAD_INSTRUCTIONS"
    descr="Loads from a workgroup's shared memory, counted for each invocation. Wider loads make fewer."
  ></metric>
  <metric name="local_store_instructions" category="Compute" better="lower"
    expr="4 * SP_LM_STORE_INSTRUCTIONS"
    descr="Stores to a workgroup's shared memory, counted for each invocation."
  ></metric>
  <metric name="local_atomic_instructions" category="Compute" better="lower"
    expr="4 * SP_LM_ATOMICS"
    descr="Atomic operations on a workgroup's shared memory. Those on one address run one after another."
  ></metric>
  <metric name="load_stores_per_cycle" category="Compute"
    expr="(global_load_instructions + global_store_instructions + local_load_instructions + local_store_instructions) / SP_BUSY_CYCLES"
    descr="Loads and stores for each busy shader cycle: how memory-heavy the running code is."
  ></metric>
  <metric name="load_store_utilization" category="Compute" unit="percent"
    expr="100 * SP_LOAD_CONTROL_WORKING_CYCLES / SP_BUSY_CYCLES"
    descr="The share of shader time in which the load and store unit worked. Near 100, it sets the pace."
  ></metric>
  <metric name="global_load_latency" category="Compute" unit="cycles" better="lower"
    expr="SP_GM_LOAD_LATENCY_CYCLES / SP_GM_LOAD_LATENCY_SAMPLES"
    descr="The average wait for a buffer load. With low occupancy, it turns into stalls."
  ></metric>
  <metric name="global_buffer_read" category="Compute" unit="bytes/s" better="lower" unverified="1"
    expr="32 * UCHE_VBIF_READ_BEATS_SP / time"
    descr="Buffer data that came from system memory. Compare it with global_buffer_read_requested."
  ></metric>
  <metric name="global_image_compressed_read" category="Compute" unit="bytes/s" better="lower" unverified="1"
    expr="32 * CMPDECMP_VBIF_READ_DATA / time"
    descr="Image data read from system memory in compressed form."
  ></metric>
  <metric name="global_image_uncompressed_read" category="Compute" unit="bytes/s" better="lower" unverified="1"
    expr="32 * UCHE_VBIF_READ_BEATS_TP / time"
    descr="Image data read from system memory without compression. Linear layouts and some usage flags force this."
  ></metric>
  <metric name="kernel_load_cycles" category="Compute" unit="percent" better="lower" unverified="1"
    expr="100 * (gpu_busy_cycles - SP_BUSY_CYCLES / NUM_SP) / CP_ALWAYS_COUNT"
    descr="The share of clock cycles with the GPU busy but its shaders not. For compute this is launch overhead, which fewer and larger dispatches lower."
  ></metric>
</a6xx>
