#include "a7xx.xml"
# SPDX-License-Identifier: MIT
# The a7xx formulas, on the countables that were renamed when the GPU was split into slices.

<a8xx base="a7xx">
  <metric name="gpu_busy_cycles" category="GPU" unit="cycles" better="lower"
    expr="RBBM_US_STATUS_MASKED"
    descr="Clock cycles in which the GPU had work. Per frame, it is a cost that depends little on the clock."
  ></metric>
  <metric name="gpu_awake" category="GPU" unit="percent" unverified="1"
    expr="100 * RBBM_US_ALWAYS_ON / (19200000 * time)"
    descr="The share of the time in which the GPU's clock ran. Well below 100, the GPU sleeps between frames and is not the limit."
  ></metric>
  <metric name="gpu_frequency" category="GPU" unit="Hz" unverified="1"
    expr="19200000 * CP_ALWAYS_COUNT / RBBM_US_ALWAYS_ON"
    descr="The average core clock while the GPU was awake. It changes with load and heat, so check it before comparing two runs."
  ></metric>
  <metric name="draw_calls_per_second" category="GPU" unit="1/s"
    expr="PC_US_3D_DRAWCALLS / time"
    descr="Draws that the render pipe ran. A tiled pass repeats its draws for each tile."
  ></metric>

  <metric name="raster_stall" category="Stalls" unit="percent" better="lower"
    absent="it is not known over how many slices a8xx sums this wait; see shader_stall_on_output"
    descr="The share of the time awake in which rasterized pixels waited to enter the render back end. Near 100, filling and shading pixels sets the pace."
  ></metric>

  <metric name="vertices_shaded" category="Geometry" better="lower"
    expr="PC_S_VS_INVOCATIONS + BV_PC.PC_S_VS_INVOCATIONS"
    descr="Runs of a vertex shader. Binning and each tile that a draw touches run it again."
  ></metric>
  <metric name="reused_vertices_per_second" category="Geometry" unit="1/s"
    expr="(PC_S_VERTEX_HITS + BV_PC.PC_S_VERTEX_HITS) / time"
    descr="Vertices whose result was still cached. Ordering indices for locality raises it against vertices_shaded_per_second."
  ></metric>
  <metric name="pre_clipped_polygons_per_second" category="Geometry" unit="1/s"
    expr="TSE_BE_INPUT_PRIM / time"
    descr="Primitives that reached setup, before clipping and culling."
  ></metric>
  <metric name="average_vertices_per_polygon" category="Geometry" better="lower"
    expr="vertices_shaded / TSE_BE_INPUT_PRIM"
    descr="Vertex shader runs for each primitive: 3 with no reuse, and under 1 for a well-ordered mesh."
  ></metric>
  <metric name="prims_trivially_rejected" category="Geometry" unit="percent" better="lower"
    expr="100 * TSE_BE_TRIVAL_REJ_PRIM / TSE_BE_INPUT_PRIM"
    descr="Primitives wholly outside the view. They were shaded for nothing, so cull them earlier."
  ></metric>
  <metric name="prims_clipped" category="Geometry" unit="percent" better="lower"
    expr="100 * TSE_BE_CLIPPED_PRIM / TSE_BE_INPUT_PRIM"
    descr="Primitives that had to be cut at a clip plane, which is slow. It should be a few percent at most."
  ></metric>
  <metric name="prims_backface_culled" category="Geometry" unit="percent" unverified="1"
    expr="100 * TSE_BE_FACENESS_CULLED_PRIM / TSE_BE_INPUT_PRIM"
    descr="Primitives dropped for facing away. Closed meshes give up to half; 0 suggests that culling is off."
  ></metric>
  <metric name="prims_without_pixels" category="Geometry" unit="percent" better="lower" unverified="1"
    expr="100 * TSE_BE_ZERO_PIXEL_PRIM / (TSE_BE_ZERO_PIXEL_PRIM + TSE_BE_OUTPUT_VISIBLE_PRIM)"
    descr="Of the primitives that survive culling, those too small to cover a pixel. They were shaded for nothing, so use coarser meshes at a distance."
  ></metric>
  <metric name="average_polygon_area" category="Geometry" unit="pixels" better="higher"
    expr="fragments_shaded / TSE_BE_OUTPUT_VISIBLE_PRIM"
    descr="Fragments for each visible primitive. Tiny triangles waste most of each 2x2 quad, so use coarser meshes at a distance."
  ></metric>
  <metric name="varying_cache_working" category="Geometry" unit="percent"
    expr="100 * VPC_FE_WORKING_CYCLES / VPC_FE_BUSY_CYCLES"
    descr="The share of the varying cache's busy time in which it made progress. Near 100, pass fewer varyings."
  ></metric>

  <metric name="binning_vertices_per_second" category="Binning" unit="1/s"
    expr="BV_PC.PC_S_VS_INVOCATIONS / time"
    descr="Vertices shaded on the binning pipe, which runs beside rendering. 0 means that the driver is not using it."
  ></metric>
  <metric name="binning_prims_visible" category="Binning" unit="percent" unverified="1"
    expr="100 * BV_TSE.TSE_BE_OUTPUT_VISIBLE_PRIM / BV_TSE.TSE_BE_INPUT_PRIM"
    descr="Primitives that survive culling on the binning pipe. The others cost the render pipe nothing."
  ></metric>

  <metric name="texture_latency" category="Textures" unit="cycles" better="lower" unverified="1"
    expr="TP_LATENCY_CYCLES / TP_LATENCY_TRANS"
    descr="The average wait of the texture pipes for data. The longer it is, the more waves it takes to hide."
  ></metric>
</a8xx>
