#include "a6xx.xml"
# SPDX-License-Identifier: MIT
# Each SP is now two shader units, and a binning pipe has counters of its own, in the BV_ groups.
# BV_TP only repeats TP, so no formula adds it.
# The clock stops while the GPU sleeps, and the 19.2 MHz timer with it, which gives the time awake.
# max(CP_ALWAYS_COUNT, time) makes a GPU that slept throughout 0% busy, in place of 0 / 0.
# SP_PIXELS includes compute. It is not read at the same instant as SP_CS_INVOCATIONS, hence min().

<a7xx base="a6xx">
  <metric name="gpu_busy_cycles" category="GPU" unit="cycles" better="lower"
    expr="RBBM_STATUS_MASKED"
    descr="Clock cycles in which the GPU had work. Per frame, it is a cost that depends little on the clock."
  ></metric>
  <metric name="gpu_awake" category="GPU" unit="percent" unverified="a8xx"
    expr="100 * RBBM_ALWAYS_ON / (19200000 * time)"
    descr="The share of the time in which the GPU's clock ran. Well below 100, the GPU sleeps between frames and is not the limit."
  ></metric>
  <metric name="gpu_frequency" category="GPU" unit="Hz" unverified="a8xx"
    expr="19200000 * CP_ALWAYS_COUNT / RBBM_ALWAYS_ON"
    descr="The average core clock while the GPU was awake. It changes with load and heat, so check it before comparing two runs."
  ></metric>
  <metric name="gpu_busy" category="GPU" unit="percent" better="lower" unverified="a8xx"
    expr="gpu_awake * gpu_busy_cycles / max(CP_ALWAYS_COUNT, time)"
    descr="The share of the time in which the GPU had work. Well below 100, it is waiting for the CPU or the display."
  ></metric>
  <metric name="command_processor_busy" category="GPU" unit="percent" better="lower" unverified="a8xx"
    expr="gpu_awake * CP_BUSY_CYCLES / max(CP_ALWAYS_COUNT, time)"
    descr="The share of the time in which the command processor had work. Far above gpu_busy, commands cost more than drawing does."
  ></metric>
  <metric name="average_preemption_delay" category="GPU" unit="us" better="lower" unverified="a8xx"
    expr="1000000 * CP_PREEMPTION_REACTION_DELAY / (gpu_frequency * CP_NUM_PREEMPTIONS / 2)"
    descr="How long urgent work waited for the GPU to yield. Long draws and dispatches raise it."
  ></metric>

  <metric name="shader_unit_cycles" category="Shaders" unit="cycles"
    expr="2 * NUM_SP * gpu_busy_cycles"
    descr="Busy cycles of the GPU times its shader units: the whole that the shares of shader and texture time are taken from."
  ></metric>
  <metric name="shader_core_utilization" category="Shaders" unit="percent"
    expr="100 * SP_BUSY_CYCLES / (time * MAX_FREQ * 2 * NUM_SP)"
    descr="Shader time against what all units could give at the top clock. Near 100, only cheaper shaders will help."
  ></metric>
  <metric name="time_efus_working" category="Shaders" unit="percent"
    expr="100 * SP_EFU_WORKING_CYCLES / SP_BUSY_CYCLES"
    descr="The share of shader time spent on functions such as sin, log and rsqrt. These units are few, so they saturate early."
  ></metric>
  <metric name="shader_alu_capacity_utilized" category="Shaders" unit="percent"
    expr="100 * (vertex_alu_instructions + fragment_alu_instructions) / (128 * SP_BUSY_CYCLES)"
    descr="Arithmetic done against what the busy shaders could have done. Well below time_alus_working, waves are partly empty or diverge."
  ></metric>
  <metric name="instruction_cache_miss" category="Shaders" unit="percent" better="lower"
    expr="100 * (SP_ICL1_MISSES + BV_SP.SP_ICL1_MISSES) / (SP_ICL1_REQUESTS + BV_SP.SP_ICL1_REQUESTS)"
    descr="Instruction fetches that missed the cache. Very long shaders and frequent changes of shader raise it."
  ></metric>
  <metric name="time_shading_vertices" category="Shaders" unit="percent"
    expr="100 * (SP_ANY_EU_WORKING_VS_STAGE + BV_SP.SP_ANY_EU_WORKING_VS_STAGE) / (SP_ANY_EU_WORKING_VS_STAGE + BV_SP.SP_ANY_EU_WORKING_VS_STAGE + SP_ANY_EU_WORKING_FS_STAGE)"
    descr="The part of all shader work that was on geometry, binning included."
  ></metric>
  <metric name="time_shading_fragments" category="Shaders" unit="percent"
    expr="100 * (SP_ANY_EU_WORKING_FS_STAGE - SP_ANY_EU_WORKING_CS_STAGE) / (SP_ANY_EU_WORKING_VS_STAGE + BV_SP.SP_ANY_EU_WORKING_VS_STAGE + SP_ANY_EU_WORKING_FS_STAGE)"
    descr="The part of all shader work that was on fragments. The hardware counts compute in the fragment stage; it is taken out here."
  ></metric>
  <metric name="time_compute" category="Shaders" unit="percent"
    expr="100 * SP_ANY_EU_WORKING_CS_STAGE / (SP_ANY_EU_WORKING_VS_STAGE + BV_SP.SP_ANY_EU_WORKING_VS_STAGE + SP_ANY_EU_WORKING_FS_STAGE)"
    descr="The part of all shader work that was on compute. With the shares of vertices and fragments it makes 100."
  ></metric>

  <metric name="texture_fetch_stall" category="Stalls" unit="percent" better="lower"
    expr="100 * (SP_STALL_CYCLES_TP + BV_SP.SP_STALL_CYCLES_TP) / shader_unit_cycles"
    descr="The share of the GPU's busy time in which the texture pipes could take no more requests. If it is high, sample less or filter more cheaply."
  ></metric>
  <metric name="stalled_on_system_memory" category="Stalls" unit="percent" better="lower"
    expr="100 * UCHE_STALL_CYCLES_ARBITER / (4 * gpu_busy_cycles)"
    descr="The share of the GPU's busy time in which the L2 cache waited on system memory. If it is high, move fewer bytes."
  ></metric>

  <metric name="vertex_alu_instructions" category="Instructions" better="lower"
    expr="4 * (SP_VS_STAGE_FULL_ALU_INSTRUCTIONS + BV_SP.SP_VS_STAGE_FULL_ALU_INSTRUCTIONS)"
    descr="Full-precision arithmetic instructions, counted once for each vertex that ran them. The hardware counts in fours."
  ></metric>
  <metric name="vertex_instructions_per_second" category="Instructions" unit="1/s"
    expr="(vertex_alu_instructions + 4 * (SP_VS_STAGE_EFU_INSTRUCTIONS + BV_SP.SP_VS_STAGE_EFU_INSTRUCTIONS)) / time"
    descr="Arithmetic and special-function throughput of the geometry stages."
  ></metric>
  <metric name="efu_per_vertex" category="Instructions" better="lower"
    expr="4 * (SP_VS_STAGE_EFU_INSTRUCTIONS + BV_SP.SP_VS_STAGE_EFU_INSTRUCTIONS) / vertices_shaded"
    descr="Special functions in the average vertex shader."
  ></metric>

  <metric name="vertices_shaded" category="Geometry" better="lower"
    expr="PC_VS_INVOCATIONS + BV_PC.PC_VS_INVOCATIONS"
    descr="Runs of a vertex shader. Binning and each tile that a draw touches run it again."
  ></metric>
  <metric name="reused_vertices_per_second" category="Geometry" unit="1/s"
    expr="(PC_VERTEX_HITS + BV_PC.PC_VERTEX_HITS) / time"
    descr="Vertices whose result was still cached. Ordering indices for locality raises it against vertices_shaded_per_second."
  ></metric>

  <metric name="binning_vertices_per_second" category="Binning" unit="1/s"
    expr="BV_PC.PC_VS_INVOCATIONS / time"
    descr="Vertices shaded on the binning pipe, which runs beside rendering. 0 means that the driver is not using it."
  ></metric>
  <metric name="binning_prims_visible" category="Binning" unit="percent"
    expr="100 * BV_TSE.TSE_OUTPUT_VISIBLE_PRIM / BV_TSE.TSE_INPUT_PRIM"
    descr="Primitives that survive culling on the binning pipe. The others cost the render pipe nothing."
  ></metric>
  <metric name="binning_alus_working" category="Binning" unit="percent" unverified="1"
    expr="100 * BV_SP.SP_ALU_WORKING_CYCLES / (2 * BV_SP.SP_BUSY_CYCLES)"
    descr="The share of the binning pipe's shader time spent on arithmetic. When it is high, simplify how positions are computed."
  ></metric>

  <metric name="fragments_shaded" category="Fragments" better="lower"
    expr="SP_PIXELS - min(SP_CS_INVOCATIONS, SP_PIXELS)"
    descr="Runs of a fragment shader, without compute invocations. Per frame and divided by the size of the target, it gives the overdraw."
  ></metric>

  <metric name="textures_per_vertex" category="Textures" better="lower"
    expr="4 * (SP_VS_STAGE_TEX_INSTRUCTIONS + BV_SP.SP_VS_STAGE_TEX_INSTRUCTIONS) / vertices_shaded"
    descr="Texture reads in the average vertex shader. Binning may repeat them."
  ></metric>

  <metric name="flag_cache_miss_latency" category="Memory" unit="cycles" better="lower"
    expr="UFC_MISS_LATENCY_CYCLES / UFC_MISS_LATENCY_SAMPLES"
    descr="The average wait for the metadata of a compressed surface when it is not cached."
  ></metric>
  <metric name="total_bytes_written" category="Memory" unit="bytes" better="lower"
    expr="32 * (UCHE_VBIF_WRITE_BEATS_CH0 + UCHE_VBIF_WRITE_BEATS_CH1)"
    descr="Bytes that the L2 cache wrote to system memory, for all of its clients. Render targets may take another path."
  ></metric>
  <metric name="total_memory_write" category="Memory" unit="bytes/s"
    expr="total_bytes_written / time"
    descr="The write bandwidth of the L2 cache."
  ></metric>

  <metric name="compute_invocations_per_second" category="Compute" unit="1/s" unverified="a7xx"
    expr="SP_CS_INVOCATIONS / time"
    descr="Compute throughput, in invocations as the hardware counts them."
  ></metric>
  <metric name="bytes_actually_written" category="Compute" unit="bytes" better="lower"
    expr="total_bytes_written"
    descr="The same as total_bytes_written. In pure compute, far above bytes_write_requested, writes are scattered over partly used lines."
  ></metric>
  <metric name="kernel_load_cycles" category="Compute" unit="percent" better="lower" unverified="a8xx"
    expr="gpu_awake * (gpu_busy_cycles - SP_BUSY_CYCLES / (2 * NUM_SP)) / max(CP_ALWAYS_COUNT, time)"
    descr="The share of the time with the GPU busy but its shaders not. For compute this is launch overhead, which fewer and larger dispatches lower."
  ></metric>

  <metric name="rtu_busy" category="Ray tracing" unit="percent" unverified="1"
    expr="100 * SP_RTU_BUSY_CYCLES / SP_BUSY_CYCLES"
    descr="The share of shader time in which the ray tracing unit held work. Not every chip has one."
  ></metric>
  <metric name="bvh_fetch_stall" category="Ray tracing" unit="percent" better="lower" unverified="1"
    expr="100 * SP_SCH_STALL_CYCLES_RTU / shader_unit_cycles"
    descr="The share of the GPU's busy time that shaders lost waiting for the ray tracing unit. Incoherent rays raise it."
  ></metric>
  <metric name="average_bvh_fetch_latency" category="Ray tracing" unit="cycles" better="lower" unverified="1"
    expr="SP_RTU_BVH_FETCH_LATENCY_CYCLES / SP_RTU_BVH_FETCH_LATENCY_SAMPLES"
    descr="The average wait for a node of the acceleration structure. Compacting the structure lowers it."
  ></metric>
  <metric name="ray_box_intersections_per_instruction" category="Ray tracing" better="lower" unverified="1"
    expr="SP_RTU_RAY_BOX_INTERSECTIONS / SP_RAY_QUERY_INSTRUCTIONS"
    descr="Box tests for each ray instruction. Overlapping bounds raise it."
  ></metric>
  <metric name="ray_triangle_intersections_per_instruction" category="Ray tracing" better="lower" unverified="1"
    expr="SP_RTU_RAY_TRIANGLE_INTERSECTIONS / SP_RAY_QUERY_INSTRUCTIONS"
    descr="Triangle tests for each ray instruction. Long, thin triangles raise it."
  ></metric>
</a7xx>
