# SPDX-License-Identifier: MIT
# What the generations inherit. It uses gpu_busy_cycles and other metrics that each of them
# defines. Where Mesa's freedreno has a metric, the formula follows it; docs/metrics.md lists the
# differences. A formula is unverified on each generation for which Mesa doubts it, or for which
# it borrows a scale from another, such as 32 bytes to a beat. basis.json says what each rests on.

<common>
  <metric name="gpu_frequency" category="GPU" unit="Hz"
    expr="CP_ALWAYS_COUNT / time"
    descr="The average core clock while the GPU was awake. It changes with load and heat, so check it before comparing two runs."
  ></metric>
  <metric name="gpu_busy" category="GPU" unit="percent" better="lower"
    expr="100 * gpu_busy_cycles / CP_ALWAYS_COUNT"
    descr="The share of the time in which the GPU had work. Well below 100, it is waiting for the CPU or the display."
  ></metric>
  <metric name="gpu_utilization" category="GPU" unit="percent" better="lower"
    expr="100 * gpu_busy_cycles / (time * MAX_FREQ)"
    descr="Busy cycles against what the top clock would give. The rest is headroom, if the clock is free to rise."
  ></metric>
  <metric name="gpu_awake" category="GPU" unit="percent"
    absent="a6xx has no counter of the time awake"
    descr="The share of the time in which the GPU's clock ran. Well below 100, the GPU sleeps between frames and is not the limit."
  ></metric>
  <metric name="draw_calls_per_second" category="GPU" unit="1/s"
    expr="PC_3D_DRAWCALLS / time"
    descr="Draws that the render pipe ran. A tiled pass repeats its draws for each tile."
  ></metric>
  <metric name="preemptions_per_second" category="GPU" unit="1/s" unverified="a5xx a6xx"
    expr="CP_NUM_PREEMPTIONS / (2 * time)"
    descr="How often more urgent work interrupted the GPU. Each interruption counts twice in hardware, out and back, and once here."
  ></metric>
  <metric name="average_preemption_delay" category="GPU" unit="us" better="lower" unverified="1"
    expr="1000000 * time * CP_PREEMPTION_REACTION_DELAY / (CP_ALWAYS_COUNT * CP_NUM_PREEMPTIONS / 2)"
    descr="How long urgent work waited for the GPU to yield. Long draws and dispatches raise it."
  ></metric>

  <metric name="shader_unit_cycles" category="Shaders" unit="cycles" unverified="1"
    expr="NUM_SP * gpu_busy_cycles"
    descr="Busy cycles of the GPU times its shader units: the whole that the shares of shader and texture time are taken from."
  ></metric>
  <metric name="shaders_busy" category="Shaders" unit="percent" unverified="a5xx a6xx"
    expr="100 * SP_BUSY_CYCLES / shader_unit_cycles"
    descr="The share of the GPU's busy time in which shaders held work, stalls included. If it is low, look at geometry and the render back end."
  ></metric>
  <metric name="wave_context_occupancy" category="Shaders" unit="percent" unverified="a5xx a6xx"
    expr="100 * SP_WAVE_CONTEXTS / (16 * SP_WAVE_CONTEXT_CYCLES)"
    descr="How many of the 16 wave slots are filled. More waves hide more latency; heavy use of registers or local memory leaves room for fewer."
  ></metric>
  <metric name="instruction_cache_miss" category="Shaders" unit="percent" better="lower"
    expr="100 * SP_ICL1_MISSES / SP_ICL1_REQUESTS"
    descr="Instruction fetches that missed the cache. Very long shaders and frequent changes of shader raise it."
  ></metric>
  <metric name="shader_core_utilization" category="Shaders" unit="percent" unverified="a5xx"
    expr="100 * SP_BUSY_CYCLES / (time * MAX_FREQ * NUM_SP)"
    descr="Shader time against what all units could give at the top clock. Near 100, only cheaper shaders will help."
  ></metric>
  <metric name="shaders_stalled" category="Shaders" unit="percent" better="lower" unverified="a6xx"
    expr="100 * SP_NON_EXECUTION_CYCLES / shader_unit_cycles"
    descr="The share of busy time in which shaders held work but ran none of it. The stall metrics say what they waited for."
  ></metric>
  <metric name="vertex_stage_busy" category="Shaders" unit="percent" unverified="1"
    expr="100 * SP_VS_STAGE_DURATION_CYCLES / SP_BUSY_CYCLES"
    descr="The share of shader time in which the geometry stages held work, stalls included. Fragments may be shaded at the same time."
  ></metric>
  <metric name="time_alus_working" category="Shaders" unit="percent" unverified="a5xx"
    expr="100 * SP_ALU_WORKING_CYCLES / (2 * SP_BUSY_CYCLES)"
    descr="The share of shader time spent on arithmetic. When it is high the shaders are compute-bound; when low they mostly wait."
  ></metric>
  <metric name="time_efus_working" category="Shaders" unit="percent" unverified="a5xx"
    expr="100 * SP_EFU_WORKING_CYCLES / (2 * SP_BUSY_CYCLES)"
    descr="The share of shader time spent on functions such as sin, log and rsqrt. These units are few, so they saturate early."
  ></metric>

  <metric name="shader_stall_on_texture" category="Stalls" unit="percent" better="lower"
    expr="100 * SP_STALL_CYCLES_TP / SP_BUSY_CYCLES"
    descr="The share of the shaders' own busy time in which the texture pipes could take no more requests. For the wait for results, see shader_starved_by_texture."
  ></metric>
  <metric name="shader_starved_by_texture" category="Stalls" unit="percent" better="lower"
    absent="a5xx has no counter of this wait"
    descr="The share of the shaders' own busy time with too little to run until the texture pipes answered. If it is high, try mipmaps, compressed formats or more waves."
  ></metric>
  <metric name="shader_stall_on_memory" category="Stalls" unit="percent" better="lower"
    expr="100 * SP_STALL_CYCLES_UCHE / SP_BUSY_CYCLES"
    descr="The share of the shaders' own busy time in which the L2 cache could take no more direct loads and stores."
  ></metric>
  <metric name="shader_stall_on_output" category="Stalls" unit="percent" better="lower"
    expr="100 * SP_STALL_CYCLES_RB / SP_BUSY_CYCLES"
    descr="The share of the shaders' own busy time spent waiting for the render back end to take fragments. Blending and wide formats raise it."
  ></metric>
  <metric name="raster_stall" category="Stalls" unit="percent" better="lower" unverified="a5xx a6xx"
    expr="100 * LRZ_STALL_CYCLES_RB / CP_ALWAYS_COUNT"
    descr="The share of the time awake in which rasterized pixels waited to enter the render back end. Near 100, filling and shading pixels sets the pace."
  ></metric>
  <metric name="texture_fetch_stall" category="Stalls" unit="percent" better="lower" unverified="1"
    expr="100 * SP_STALL_CYCLES_TP / shader_unit_cycles"
    descr="The share of the GPU's busy time in which the texture pipes could take no more requests. If it is high, sample less or filter more cheaply."
  ></metric>
  <metric name="vertex_fetch_stall" category="Stalls" unit="percent" better="lower" unverified="a5xx a6xx a8xx"
    expr="100 * VFD_STARVE_CYCLES_UCHE / shader_unit_cycles"
    descr="The share of the GPU's busy time in which the render pipe waited for vertex data. If it is high, shrink the attributes or store them together."
  ></metric>
  <metric name="stalled_on_system_memory" category="Stalls" unit="percent" better="lower" unverified="1"
    expr="100 * UCHE_STALL_CYCLES_ARBITER / gpu_busy_cycles"
    descr="The share of the GPU's busy time in which the L2 cache waited on system memory. If it is high, move fewer bytes."
  ></metric>

  <metric name="fragment_half_precision" category="Instructions" unit="percent" better="higher"
    expr="100 * SP_FS_STAGE_HALF_ALU_INSTRUCTIONS / (SP_FS_STAGE_FULL_ALU_INSTRUCTIONS + SP_FS_STAGE_HALF_ALU_INSTRUCTIONS)"
    descr="The share of fragment and compute arithmetic done in 16 bits, which is faster and takes fewer registers."
  ></metric>
  <metric name="vertex_alu_instructions" category="Instructions" better="lower" unverified="1"
    expr="4 * SP_VS_STAGE_FULL_ALU_INSTRUCTIONS"
    descr="Full-precision arithmetic instructions, counted once for each vertex that ran them. The hardware counts in fours."
  ></metric>
  <metric name="fragment_alu_instructions" category="Instructions" better="lower" unverified="a5xx"
    expr="4 * (SP_FS_STAGE_FULL_ALU_INSTRUCTIONS + SP_FS_STAGE_HALF_ALU_INSTRUCTIONS / 2)"
    descr="Arithmetic instructions, counted once for each fragment or compute invocation that ran them. One of half precision counts as half."
  ></metric>
  <metric name="vertex_instructions_per_second" category="Instructions" unit="1/s" unverified="1"
    expr="(vertex_alu_instructions + 4 * SP_VS_STAGE_EFU_INSTRUCTIONS) / time"
    descr="Arithmetic and special-function throughput of the geometry stages."
  ></metric>
  <metric name="fragment_instructions_per_second" category="Instructions" unit="1/s" unverified="a5xx"
    expr="(fragment_alu_instructions + 4 * SP_FS_STAGE_EFU_INSTRUCTIONS) / time"
    descr="Arithmetic and special-function throughput of fragment and compute shaders."
  ></metric>
  <metric name="fragment_alu_full_per_second" category="Instructions" unit="1/s" unverified="a5xx"
    expr="4 * SP_FS_STAGE_FULL_ALU_INSTRUCTIONS / time"
    descr="32-bit arithmetic of fragment and compute shaders. What can move to 16 bits costs half as much."
  ></metric>
  <metric name="fragment_alu_half_per_second" category="Instructions" unit="1/s" unverified="a5xx"
    expr="4 * SP_FS_STAGE_HALF_ALU_INSTRUCTIONS / time"
    descr="16-bit arithmetic of fragment and compute shaders. It shows whether mediump reached the hardware."
  ></metric>
  <metric name="fragment_efu_per_second" category="Instructions" unit="1/s" unverified="a5xx"
    expr="4 * SP_FS_STAGE_EFU_INSTRUCTIONS / time"
    descr="Functions such as sin, log and rsqrt in fragment and compute shaders. Each costs several plain instructions."
  ></metric>
  <metric name="alu_per_vertex" category="Instructions" better="lower" unverified="a5xx a6xx"
    expr="vertex_alu_instructions / vertices_shaded"
    descr="The arithmetic length of the average vertex shader."
  ></metric>
  <metric name="efu_per_vertex" category="Instructions" better="lower" unverified="1"
    expr="4 * SP_VS_STAGE_EFU_INSTRUCTIONS / vertices_shaded"
    descr="Special functions in the average vertex shader."
  ></metric>
  <metric name="alu_per_fragment" category="Instructions" better="lower" unverified="a5xx a6xx"
    expr="fragment_alu_instructions / fragments_shaded"
    descr="The arithmetic length of the average fragment shader. Compute work in the same sample inflates it."
  ></metric>
  <metric name="efu_per_fragment" category="Instructions" better="lower" unverified="a5xx a6xx"
    expr="4 * SP_FS_STAGE_EFU_INSTRUCTIONS / fragments_shaded"
    descr="Special functions in the average fragment shader. Compute work in the same sample inflates it."
  ></metric>

  <metric name="vertices_shaded" category="Geometry" better="lower"
    expr="PC_VS_INVOCATIONS"
    descr="Runs of a vertex shader. Binning and each tile that a draw touches run it again."
  ></metric>
  <metric name="vertices_shaded_per_second" category="Geometry" unit="1/s"
    expr="vertices_shaded / time"
    descr="Vertex throughput."
  ></metric>
  <metric name="reused_vertices_per_second" category="Geometry" unit="1/s"
    expr="PC_VERTEX_HITS / time"
    descr="Vertices whose result was still cached. Ordering indices for locality raises it against vertices_shaded_per_second."
  ></metric>
  <metric name="pre_clipped_polygons_per_second" category="Geometry" unit="1/s"
    expr="TSE_INPUT_PRIM / time"
    descr="Primitives that reached setup, before clipping and culling."
  ></metric>
  <metric name="average_vertices_per_polygon" category="Geometry" better="lower"
    expr="vertices_shaded / TSE_INPUT_PRIM"
    descr="Vertex shader runs for each primitive: 3 with no reuse, and under 1 for a well-ordered mesh."
  ></metric>
  <metric name="prims_trivially_rejected" category="Geometry" unit="percent" better="lower"
    expr="100 * TSE_TRIVAL_REJ_PRIM / TSE_INPUT_PRIM"
    descr="Primitives wholly outside the view. They were shaded for nothing, so cull them earlier."
  ></metric>
  <metric name="prims_clipped" category="Geometry" unit="percent" better="lower"
    expr="100 * TSE_CLIPPED_PRIM / TSE_INPUT_PRIM"
    descr="Primitives that had to be cut at a clip plane, which is slow. It should be a few percent at most."
  ></metric>
  <metric name="prims_backface_culled" category="Geometry" unit="percent"
    expr="100 * TSE_FACENESS_CULLED_PRIM / TSE_INPUT_PRIM"
    descr="Primitives dropped for facing away. Closed meshes give up to half; 0 suggests that culling is off."
  ></metric>
  <metric name="prims_without_pixels" category="Geometry" unit="percent" better="lower"
    expr="100 * TSE_ZERO_PIXEL_PRIM / (TSE_ZERO_PIXEL_PRIM + TSE_OUTPUT_VISIBLE_PRIM)"
    descr="Of the primitives that survive culling, those too small to cover a pixel. They were shaded for nothing, so use coarser meshes at a distance."
  ></metric>
  <metric name="average_polygon_area" category="Geometry" unit="pixels" better="higher" unverified="a5xx a6xx"
    expr="fragments_shaded / TSE_OUTPUT_VISIBLE_PRIM"
    descr="Fragments for each visible primitive. Tiny triangles waste most of each 2x2 quad, so use coarser meshes at a distance."
  ></metric>
  <metric name="attributes_per_vertex" category="Geometry" better="lower" unverified="a5xx a6xx a8xx"
    expr="VFD_NUM_ATTRIBUTES / VFD_TOTAL_VERTICES"
    descr="Attributes fetched for the average vertex. Packing them lowers the cost of fetching."
  ></metric>
  <metric name="vertex_decoder_stall" category="Geometry" unit="percent" better="lower"
    expr="100 * VFD_STARVE_CYCLES_UCHE / VFD_BUSY_CYCLES"
    descr="The share of the vertex fetchers' own busy time spent waiting for data from the L2 cache."
  ></metric>
  <metric name="varying_cache_working" category="Geometry" unit="percent"
    expr="100 * VPC_WORKING_CYCLES / VPC_BUSY_CYCLES"
    descr="The share of the varying cache's busy time in which it made progress. Near 100, pass fewer varyings."
  ></metric>
  <metric name="visibility_stream_stall" category="Geometry" unit="percent" better="lower"
    expr="100 * VSC_STALL_CYCLES_UCHE / gpu_busy_cycles"
    descr="The share of the GPU's busy time in which the binner waited to write which tiles each primitive touches."
  ></metric>
  <metric name="binner_stall" category="Geometry" unit="percent"
    expr="100 * VSC_STALL_CYCLES_UCHE / VSC_BUSY_CYCLES"
    descr="The same wait as a share of the binner's own busy time. A nearly idle binner gives a high value, so read visibility_stream_stall first."
  ></metric>

  <metric name="fragments_shaded" category="Fragments" better="lower" unverified="1"
    expr="4 * HLSQ_QUADS"
    descr="Runs of a fragment shader, without compute invocations. Per frame and divided by the size of the target, it gives the overdraw."
  ></metric>
  <metric name="fragments_shaded_per_second" category="Fragments" unit="1/s" unverified="a5xx a6xx"
    expr="fragments_shaded / time"
    descr="Fragment throughput."
  ></metric>
  <metric name="raster_tiles_fully_covered" category="Fragments" unit="percent" better="higher"
    expr="100 * RAS_FULLY_COVERED_8X4_TILES / RAS_8X4_TILES"
    descr="Blocks of 8x4 pixels that one primitive filled. Small or thin triangles lower it."
  ></metric>
  <metric name="lrz_pixels_killed" category="Fragments" unit="percent" better="higher"
    expr="100 * (1 - LRZ_VISIBLE_PIXEL_AFTER_LRZ / LRZ_TOTAL_PIXEL)"
    descr="Pixels that the coarse depth test removed before shading. Near 0 in a deep scene, some state has turned that test off."
  ></metric>
  <metric name="lrz_primitives_killed" category="Fragments" better="higher"
    expr="LRZ_PRIM_KILLED_BY_LRZ"
    descr="Whole primitives that the coarse depth test found hidden."
  ></metric>
  <metric name="lrz_tiles_killed" category="Fragments" better="higher"
    expr="LRZ_TILE_KILLED"
    descr="Blocks of pixels that the coarse depth test found hidden."
  ></metric>
  <metric name="depth_test_failed" category="Fragments" unit="percent" better="lower"
    expr="100 * RB_Z_FAIL / (RB_Z_PASS + RB_Z_FAIL)"
    descr="Samples that passed the coarse depth test and failed the exact one. If it is high, hidden surfaces are getting far down the pipe."
  ></metric>
  <metric name="render_backend_stall" category="Fragments" unit="percent" better="lower"
    expr="100 * RB_STALL_CYCLES_CCU / RB_BUSY_CYCLES"
    descr="The share of the render back end's busy time spent waiting on the color and depth cache."
  ></metric>
  <metric name="color_cache_hit" category="Fragments" unit="percent" better="higher" unverified="1"
    expr="100 * CCU_COLOR_BLOCK_HIT / CCU_COLOR_BLOCKS"
    descr="Color blocks found in the cache. It matters most when rendering straight to system memory."
  ></metric>
  <metric name="depth_cache_hit" category="Fragments" unit="percent" better="higher" unverified="1"
    expr="100 * CCU_DEPTH_BLOCK_HIT / CCU_DEPTH_BLOCKS"
    descr="Depth blocks found in the cache. Scattered geometry lowers it."
  ></metric>

  <metric name="texture_pipes_busy" category="Textures" unit="percent" unverified="a5xx a6xx"
    expr="100 * TP_BUSY_CYCLES / shader_unit_cycles"
    descr="The share of the GPU's busy time in which the texture pipes held work. Near 100, sampling sets the pace."
  ></metric>
  <metric name="textures_per_fragment" category="Textures" better="lower" unverified="a5xx a6xx"
    expr="TP_OUTPUT_PIXELS / fragments_shaded"
    descr="Texture samples and buffer loads of all stages, for each fragment. Vertex and compute shaders that read inflate it."
  ></metric>
  <metric name="texture_l1_miss" category="Textures" unit="percent" better="lower"
    expr="100 * TP_L1_CACHELINE_MISSES / TP_L1_CACHELINE_REQUESTS"
    descr="Texture reads that missed the first cache. Missing mipmaps and scattered coordinates raise it."
  ></metric>
  <metric name="texture_l1_hit" category="Textures" unit="percent" better="higher"
    expr="100 * (1 - TP_L1_CACHELINE_MISSES / TP_L1_CACHELINE_REQUESTS)"
    descr="Texture and image reads that the first cache served."
  ></metric>
  <metric name="texture_l1_misses_per_second" category="Textures" unit="1/s"
    expr="TP_L1_CACHELINE_MISSES / time"
    descr="Cache lines that the texture pipes had to ask the L2 cache for."
  ></metric>
  <metric name="texture_l1_misses_per_pixel" category="Textures" better="lower" unverified="a5xx a6xx"
    expr="TP_L1_CACHELINE_MISSES / fragments_shaded"
    descr="First-level misses of all stages, for each fragment. Unlike the miss rate, it also falls when shaders sample less."
  ></metric>
  <metric name="texture_latency" category="Textures" unit="cycles" better="lower"
    absent="its counters stick on the a740, and have been seen to work only on a8xx"
    descr="The average wait of the texture pipes for data. The longer it is, the more waves it takes to hide."
  ></metric>
  <metric name="anisotropic_filtered" category="Textures" unit="percent" better="lower"
    expr="100 * TP_OUTPUT_PIXELS_ANISO / TP_OUTPUT_PIXELS"
    descr="Samples with anisotropic filtering, each of which can cost many bilinear ones."
  ></metric>
  <metric name="linear_filtered" category="Textures" unit="percent"
    expr="100 * TP_OUTPUT_PIXELS_BILINEAR / TP_OUTPUT_PIXELS"
    descr="Samples with bilinear filtering, the usual kind."
  ></metric>
  <metric name="nearest_filtered" category="Textures" unit="percent"
    expr="100 * TP_OUTPUT_PIXELS_POINT / TP_OUTPUT_PIXELS"
    descr="Samples with no filtering, as in texel fetches and most post-processing."
  ></metric>
  <metric name="non_base_level_textures" category="Textures" unit="percent" better="higher"
    expr="100 * (1 - TP_OUTPUT_PIXELS_ZERO_LOD / TP_OUTPUT_PIXELS)"
    descr="Samples taken from a smaller mipmap level. Near 0 in a 3D scene, mipmaps are missing."
  ></metric>
  <metric name="textures_per_vertex" category="Textures" better="lower" unverified="1"
    expr="4 * SP_VS_STAGE_TEX_INSTRUCTIONS / vertices_shaded"
    descr="Texture reads in the average vertex shader. Binning may repeat them."
  ></metric>
  <metric name="texture_l2_miss" category="Textures" unit="percent" better="lower" unverified="a5xx a6xx"
    expr="100 * 2 * UCHE_VBIF_READ_BEATS_TP / UCHE_READ_REQUESTS_TP"
    descr="Texture bytes asked of the L2 cache that came from system memory. If it is high, the textures in use do not fit."
  ></metric>

  <metric name="total_bytes_read" category="Memory" unit="bytes" better="lower" unverified="a5xx a6xx"
    expr="32 * (UCHE_VBIF_READ_BEATS_CH0 + UCHE_VBIF_READ_BEATS_CH1)"
    descr="Bytes that the L2 cache read from system memory, for all of its clients. Render targets may take another path."
  ></metric>
  <metric name="total_bytes_written" category="Memory" unit="bytes" better="lower"
    absent="only a7xx and later count the L2 cache's writes to memory in units of a known size"
    descr="Bytes that the L2 cache wrote to system memory, for all of its clients. Render targets may take another path."
  ></metric>
  <metric name="total_memory_read" category="Memory" unit="bytes/s" unverified="a5xx a6xx"
    expr="total_bytes_read / time"
    descr="The read bandwidth of the L2 cache. Compare it with what the memory can give."
  ></metric>
  <metric name="total_memory_write" category="Memory" unit="bytes/s"
    absent="only a7xx and later count the L2 cache's writes to memory in units of a known size"
    descr="The write bandwidth of the L2 cache."
  ></metric>
  <metric name="sp_memory_read" category="Memory" unit="bytes/s" unverified="1"
    expr="32 * UCHE_VBIF_READ_BEATS_SP / time"
    descr="What shaders read from system memory directly. Buffer loads that go through a texture pipe are in texture_memory_read."
  ></metric>
  <metric name="memory_latency" category="Memory" unit="cycles" better="lower"
    expr="UCHE_VBIF_LATENCY_CYCLES / UCHE_VBIF_LATENCY_SAMPLES"
    descr="The average wait of the L2 cache for system memory. It climbs as the bus fills, whoever is filling it."
  ></metric>
  <metric name="state_fetch_latency" category="Memory" unit="cycles" better="lower"
    expr="HLSQ_UCHE_LATENCY_CYCLES / HLSQ_UCHE_LATENCY_COUNT"
    descr="The average wait for shader state and constants. It matters most when draws are small."
  ></metric>
  <metric name="texture_memory_read" category="Memory" unit="bytes/s" unverified="a6xx"
    expr="32 * (UCHE_VBIF_READ_BEATS_TP + CMPDECMP_VBIF_READ_DATA) / time"
    descr="What the texture pipes read from system memory, buffer loads included. It is often the largest use of bandwidth and of power."
  ></metric>
  <metric name="vertex_memory_read" category="Memory" unit="bytes/s" unverified="a5xx"
    expr="32 * UCHE_VBIF_READ_BEATS_VFD / time"
    descr="Vertex attributes read from system memory."
  ></metric>
  <metric name="average_bytes_per_fragment" category="Memory" unit="bytes" better="lower" unverified="a5xx a6xx"
    expr="32 * UCHE_VBIF_READ_BEATS_TP / fragments_shaded"
    descr="Bytes that the texture pipes read from system memory for all stages, for each fragment. Compressed formats and mipmaps lower it."
  ></metric>
  <metric name="average_bytes_per_vertex" category="Memory" unit="bytes" better="lower" unverified="a5xx"
    expr="32 * UCHE_VBIF_READ_BEATS_VFD / vertices_shaded"
    descr="Attribute bytes from system memory for the average vertex. Above the size of a vertex, fetches are wasting cache lines."
  ></metric>

  <metric name="compute_invocations_per_second" category="Compute" unit="1/s" unverified="1"
    expr="HLSQ_CS_INVOCATIONS / time"
    descr="Compute throughput, in invocations as the hardware counts them."
  ></metric>
  <metric name="global_buffer_read_requested" category="Compute" unit="bytes/s" unverified="a5xx a6xx"
    expr="16 * UCHE_READ_REQUESTS_SP / time"
    descr="Buffer data that shaders asked the L2 cache for directly. Loads that go through a texture pipe are in global_image_read_requested."
  ></metric>
  <metric name="global_buffer_read_l2_hit" category="Compute" unit="percent" better="higher" unverified="a5xx a6xx"
    expr="100 * (1 - 2 * UCHE_VBIF_READ_BEATS_SP / UCHE_READ_REQUESTS_SP)"
    descr="Directly loaded buffer bytes that the L2 cache served. For loads that go through a texture pipe, see image_read_l2_hit."
  ></metric>
  <metric name="global_buffer_write_l2_hit" category="Compute" unit="percent" better="higher"
    absent="no counter says whose data the L2 cache wrote out; compare total_bytes_written with bytes_write_requested"
    descr="Buffer writes that stayed in the L2 cache."
  ></metric>
  <metric name="bytes_write_requested" category="Compute" unit="bytes" unverified="a5xx a6xx"
    expr="16 * UCHE_WRITE_REQUESTS_SP"
    descr="Bytes that shaders asked to write."
  ></metric>
  <metric name="bytes_actually_written" category="Compute" unit="bytes" better="lower"
    absent="only a7xx and later count the L2 cache's writes to memory in units of a known size"
    descr="The same as total_bytes_written. In pure compute, far above bytes_write_requested, writes are scattered over partly used lines."
  ></metric>
  <metric name="global_image_read_requested" category="Compute" unit="bytes/s" unverified="a5xx a6xx"
    expr="16 * UCHE_READ_REQUESTS_TP / time"
    descr="Image and buffer data that the texture pipes asked the L2 cache for."
  ></metric>
  <metric name="image_read_l2_hit" category="Compute" unit="percent" better="higher" unverified="a5xx a6xx"
    expr="100 - texture_l2_miss"
    descr="Image and buffer bytes of the texture pipes that the L2 cache served. Working through the data in tiles raises it."
  ></metric>
  <metric name="global_load_instructions" category="Compute" better="lower" unverified="a5xx a6xx a7xx"
    expr="4 * (SP_GM_LOAD_INSTRUCTIONS + TP_QUADS_BUFFER)"
    descr="Loads from buffers in global memory, direct or through a texture pipe, counted for each invocation. Wider loads make fewer."
  ></metric>
  <metric name="global_store_instructions" category="Compute" better="lower" unverified="a5xx a6xx"
    expr="4 * SP_GM_STORE_INSTRUCTIONS"
    descr="Stores to buffers in global memory, counted for each invocation."
  ></metric>
  <metric name="global_atomic_instructions" category="Compute" better="lower" unverified="a5xx a6xx"
    expr="4 * SP_GM_ATOMICS"
    descr="Atomic operations on buffers in global memory. Those on one address run one after another."
  ></metric>
  <metric name="local_load_instructions" category="Compute" better="lower" unverified="a5xx a6xx"
    expr="4 * SP_LM_LOAD_INSTRUCTIONS"
    descr="Loads from a workgroup's shared memory, counted for each invocation. Wider loads make fewer."
  ></metric>
  <metric name="local_store_instructions" category="Compute" better="lower" unverified="a5xx a6xx"
    expr="4 * SP_LM_STORE_INSTRUCTIONS"
    descr="Stores to a workgroup's shared memory, counted for each invocation."
  ></metric>
  <metric name="local_atomic_instructions" category="Compute" better="lower" unverified="a5xx a6xx"
    expr="4 * SP_LM_ATOMICS"
    descr="Atomic operations on a workgroup's shared memory. Those on one address run one after another."
  ></metric>
  <metric name="load_stores_per_cycle" category="Compute" unverified="a5xx a6xx a7xx"
    expr="(global_load_instructions + global_store_instructions + local_load_instructions + local_store_instructions) / SP_BUSY_CYCLES"
    descr="Loads and stores for each busy shader cycle: how memory-heavy the running code is."
  ></metric>
</common>
