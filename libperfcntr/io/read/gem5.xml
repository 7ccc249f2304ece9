# SPDX-License-Identifier: MIT
#
# Metrics of a compute unit in gem5's GPU model. perfcntr has this file built in, and picks the
# section that spells names as the stats.txt does. The names and formulas are those of gem5's
# compute unit and of ROCm's rocprofiler.

<rocm>
  <metric name="Wavefronts" category="ROCm"
    expr="SQ_WAVES"
    descr="Wavefronts that ran to their end."></metric>
  <metric name="VALUInsts" category="ROCm"
    expr="SQ_INSTS_VALU/SQ_WAVES"
    descr="Vector ALU instructions per wavefront."></metric>
  <metric name="SALUInsts" category="ROCm"
    expr="SQ_INSTS_SALU/SQ_WAVES"
    descr="Scalar ALU instructions per wavefront."></metric>
  <metric name="SFetchInsts" category="ROCm"
    expr="SQ_INSTS_SMEM/SQ_WAVES"
    descr="Scalar memory instructions per wavefront."></metric>
  <metric name="FlatVMemInsts" category="ROCm"
    expr="(SQ_INSTS_FLAT-SQ_INSTS_FLAT_LDS_ONLY)/SQ_WAVES"
    descr="FLAT instructions that reach video memory, per wavefront."></metric>
  <metric name="FlatLDSInsts" category="ROCm"
    expr="SQ_INSTS_FLAT_LDS_ONLY/SQ_WAVES"
    descr="FLAT instructions that reach the LDS, per wavefront."></metric>
  <metric name="LDSInsts" category="ROCm"
    expr="(SQ_INSTS_LDS-SQ_INSTS_FLAT_LDS_ONLY)/SQ_WAVES"
    descr="LDS instructions other than FLAT ones, per wavefront."></metric>
  <metric name="VALUUtilization" category="ROCm" unit="percent" better="higher"
    expr="100*SQ_THREAD_CYCLES_VALU/(SQ_ACTIVE_INST_VALU*MAX_WAVE_SIZE)"
    descr="The share of a wavefront's lanes that vector ALU instructions use."></metric>
</rocm>

# Releases after 20.1.
<camel_case base="rocm">
  <metric name="ipc" category="Throughput" better="higher"
    expr="numInstrExecuted/totalCycles"
    descr="Instructions per cycle."></metric>
  <metric name="vpc" category="Throughput" better="higher"
    expr="numVecOpsExecuted/totalCycles"
    descr="Vector operations per cycle: one for each active lane."></metric>
  <metric name="vpc_f16" category="Throughput"
    expr="numVecOpsExecutedF16/totalCycles"
    descr="Vector operations on 16-bit floats per cycle."></metric>
  <metric name="vpc_f32" category="Throughput"
    expr="numVecOpsExecutedF32/totalCycles"
    descr="Vector operations on 32-bit floats per cycle."></metric>
  <metric name="vpc_f64" category="Throughput"
    expr="numVecOpsExecutedF64/totalCycles"
    descr="Vector operations on 64-bit floats per cycle."></metric>
  <metric name="vALUUtilization" category="Throughput" unit="percent" better="higher"
    expr="threadCyclesVALU/(64*instCyclesVALU)*100"
    descr="The share of a wavefront's 64 lanes that vector ALU instructions use."></metric>
  <metric name="numALUInstsExecuted" category="Instructions"
    expr="numInstrExecuted-dynamicGMemInstrCnt-dynamicLMemInstrCnt"
    descr="Instructions that use neither global nor local memory."></metric>
  <metric name="vALUInstsPerWF" category="Instructions"
    expr="vALUInsts/completedWfs"
    descr="Vector ALU instructions, per wavefront."></metric>
  <metric name="sALUInstsPerWF" category="Instructions"
    expr="sALUInsts/completedWfs"
    descr="Scalar ALU instructions, per wavefront."></metric>
  <metric name="ldsNoFlatInstsPerWF" category="Instructions"
    expr="ldsNoFlatInsts/completedWfs"
    descr="LDS instructions other than FLAT ones, per wavefront."></metric>
  <metric name="flatVMemInstsPerWF" category="Instructions"
    expr="flatVMemInsts/completedWfs"
    descr="FLAT instructions that reach video memory, per wavefront."></metric>
  <metric name="flatLDSInstsPerWF" category="Instructions"
    expr="flatLDSInsts/completedWfs"
    descr="FLAT instructions that reach the LDS, per wavefront."></metric>
  <metric name="vectorMemReadsPerWF" category="Instructions"
    expr="vectorMemReads/completedWfs"
    descr="Vector memory reads other than FLAT ones, per wavefront."></metric>
  <metric name="vectorMemWritesPerWF" category="Instructions"
    expr="vectorMemWrites/completedWfs"
    descr="Vector memory writes other than FLAT ones, per wavefront."></metric>
  <metric name="scalarMemReadsPerWF" category="Instructions"
    expr="scalarMemReads/completedWfs"
    descr="Scalar memory reads, per wavefront."></metric>
  <metric name="scalarMemWritesPerWF" category="Instructions"
    expr="scalarMemWrites/completedWfs"
    descr="Scalar memory writes, per wavefront."></metric>
  <metric name="vectorMemReadsPerKiloInst" category="Memory"
    expr="vectorMemReads/numInstrExecuted*1000"
    descr="Vector memory reads other than FLAT ones, per thousand instructions."></metric>
  <metric name="vectorMemWritesPerKiloInst" category="Memory"
    expr="vectorMemWrites/numInstrExecuted*1000"
    descr="Vector memory writes other than FLAT ones, per thousand instructions."></metric>
  <metric name="scalarMemReadsPerKiloInst" category="Memory"
    expr="scalarMemReads/numInstrExecuted*1000"
    descr="Scalar memory reads, per thousand instructions."></metric>
  <metric name="scalarMemWritesPerKiloInst" category="Memory"
    expr="scalarMemWrites/numInstrExecuted*1000"
    descr="Scalar memory writes, per thousand instructions."></metric>
  <metric name="vectorMemInstsPerKiloInst" category="Memory"
    expr="(vectorMemReads+vectorMemWrites)/numInstrExecuted*1000"
    descr="Vector memory reads and writes, per thousand instructions."></metric>
  <metric name="scalarMemInstsPerKiloInst" category="Memory"
    expr="(scalarMemReads+scalarMemWrites)/numInstrExecuted*1000"
    descr="Scalar memory reads and writes, per thousand instructions."></metric>
  <metric name="globalMemInsts" category="Memory"
    expr="globalReads+globalWrites"
    descr="Reads and writes of the global segment."></metric>
  <metric name="argMemInsts" category="Memory"
    expr="argReads+argWrites"
    descr="Reads and writes of the argument segment."></metric>
  <metric name="spillMemInsts" category="Memory"
    expr="spillReads+spillWrites"
    descr="Reads and writes of the spill segment."></metric>
  <metric name="groupMemInsts" category="Memory"
    expr="groupReads+groupWrites"
    descr="Reads and writes of the group segment."></metric>
  <metric name="privMemInsts" category="Memory"
    expr="privReads+privWrites"
    descr="Reads and writes of the private segment."></metric>
  <metric name="readonlyMemInsts" category="Memory"
    expr="readonlyReads+readonlyWrites"
    descr="Reads and writes of the read-only segment."></metric>
  <metric name="kernargMemInsts" category="Memory"
    expr="kernargReads+kernargWrites"
    descr="Reads and writes of the kernel argument segment."></metric>
  <metric name="tlbLatency" category="Memory" better="lower"
    expr="tlbCycles/tlbRequests"
    descr="The mean time that an address translation takes."></metric>

  # ROCm's counters, for one compute unit. eval shows them only when asked to.
  <metric name="MAX_WAVE_SIZE" category="inputs" expr="64"></metric>
  <metric name="SQ_WAVES" category="inputs" expr="completedWfs"></metric>
  <metric name="SQ_INSTS_VALU" category="inputs" expr="vALUInsts"></metric>
  <metric name="SQ_INSTS_SALU" category="inputs" expr="sALUInsts"></metric>
  <metric name="SQ_INSTS_SMEM" category="inputs" expr="scalarMemReads+scalarMemWrites"></metric>
  <metric name="SQ_INSTS_FLAT" category="inputs" expr="flatVMemInsts+flatLDSInsts"></metric>
  <metric name="SQ_INSTS_FLAT_LDS_ONLY" category="inputs" expr="flatLDSInsts"></metric>
  <metric name="SQ_INSTS_LDS" category="inputs" expr="ldsNoFlatInsts+flatLDSInsts"></metric>
  <metric name="SQ_THREAD_CYCLES_VALU" category="inputs" expr="threadCyclesVALU"></metric>
  <metric name="SQ_ACTIVE_INST_VALU" category="inputs" expr="instCyclesVALU"></metric>
  <metric name="SQ_INST_CYCLES_SALU" category="inputs" expr="instCyclesSALU"></metric>

  # ROCm subtracts FLAT reads and writes, which gem5 never counts in.
  <metric name="VFetchInsts" category="ROCm"
    expr="vectorMemReads/completedWfs"
    descr="Vector memory reads other than FLAT ones, per wavefront."></metric>
  <metric name="VWriteInsts" category="ROCm"
    expr="vectorMemWrites/completedWfs"
    descr="Vector memory writes other than FLAT ones, per wavefront."></metric>
</camel_case>

# Releases up to 20.1.
<snake_case base="rocm">
  <metric name="ipc" category="Throughput" better="higher"
    expr="num_instr_executed/num_total_cycles"
    descr="Instructions per cycle."></metric>
  <metric name="vpc" category="Throughput" better="higher"
    expr="num_vec_ops_executed/num_total_cycles"
    descr="Vector operations per cycle: one for each active lane."></metric>
  <metric name="vpc_f16" category="Throughput"
    expr="num_vec_ops_f16_executed/num_total_cycles"
    descr="Vector operations on 16-bit floats per cycle."></metric>
  <metric name="vpc_f32" category="Throughput"
    expr="num_vec_ops_f32_executed/num_total_cycles"
    descr="Vector operations on 32-bit floats per cycle."></metric>
  <metric name="vpc_f64" category="Throughput"
    expr="num_vec_ops_f64_executed/num_total_cycles"
    descr="Vector operations on 64-bit floats per cycle."></metric>
  <metric name="valu_utilization" category="Throughput" unit="percent" better="higher"
    expr="thread_cycles_valu/(64*inst_cycles_valu)*100"
    descr="The share of a wavefront's 64 lanes that vector ALU instructions use."></metric>
  <metric name="num_alu_insts_executed" category="Instructions"
    expr="num_instr_executed-global_mem_instr_cnt-local_mem_instr_cnt"
    descr="Instructions that use neither global nor local memory."></metric>
  <metric name="valu_insts_per_wf" category="Instructions"
    expr="valu_insts/num_completed_wfs"
    descr="Vector ALU instructions, per wavefront."></metric>
  <metric name="salu_insts_per_wf" category="Instructions"
    expr="salu_insts/num_completed_wfs"
    descr="Scalar ALU instructions, per wavefront."></metric>
  <metric name="lds_no_flat_insts_per_wf" category="Instructions"
    expr="lds_no_flat_insts/num_completed_wfs"
    descr="LDS instructions other than FLAT ones, per wavefront."></metric>
  <metric name="flat_vmem_insts_per_wf" category="Instructions"
    expr="flat_vmem_insts/num_completed_wfs"
    descr="FLAT instructions that reach video memory, per wavefront."></metric>
  <metric name="flat_lds_insts_per_wf" category="Instructions"
    expr="flat_lds_insts/num_completed_wfs"
    descr="FLAT instructions that reach the LDS, per wavefront."></metric>
  <metric name="vector_mem_reads_per_wf" category="Instructions"
    expr="vector_mem_reads/num_completed_wfs"
    descr="Vector memory reads other than FLAT ones, per wavefront."></metric>
  <metric name="vector_mem_writes_per_wf" category="Instructions"
    expr="vector_mem_writes/num_completed_wfs"
    descr="Vector memory writes other than FLAT ones, per wavefront."></metric>
  <metric name="scalar_mem_reads_per_wf" category="Instructions"
    expr="scalar_mem_reads/num_completed_wfs"
    descr="Scalar memory reads, per wavefront."></metric>
  <metric name="scalar_mem_writes_per_wf" category="Instructions"
    expr="scalar_mem_writes/num_completed_wfs"
    descr="Scalar memory writes, per wavefront."></metric>
  <metric name="vector_mem_reads_per_kilo_inst" category="Memory"
    expr="vector_mem_reads/num_instr_executed*1000"
    descr="Vector memory reads other than FLAT ones, per thousand instructions."></metric>
  <metric name="vector_mem_writes_per_kilo_inst" category="Memory"
    expr="vector_mem_writes/num_instr_executed*1000"
    descr="Vector memory writes other than FLAT ones, per thousand instructions."></metric>
  <metric name="scalar_mem_reads_per_kilo_inst" category="Memory"
    expr="scalar_mem_reads/num_instr_executed*1000"
    descr="Scalar memory reads, per thousand instructions."></metric>
  <metric name="scalar_mem_writes_per_kilo_inst" category="Memory"
    expr="scalar_mem_writes/num_instr_executed*1000"
    descr="Scalar memory writes, per thousand instructions."></metric>
  <metric name="vector_mem_insts_per_kilo_inst" category="Memory"
    expr="(vector_mem_reads+vector_mem_writes)/num_instr_executed*1000"
    descr="Vector memory reads and writes, per thousand instructions."></metric>
  <metric name="scalar_mem_insts_per_kilo_inst" category="Memory"
    expr="(scalar_mem_reads+scalar_mem_writes)/num_instr_executed*1000"
    descr="Scalar memory reads and writes, per thousand instructions."></metric>
  <metric name="global_mem_insts" category="Memory"
    expr="global_mem_reads+global_mem_writes"
    descr="Reads and writes of the global segment."></metric>
  <metric name="arg_mem_insts" category="Memory"
    expr="arg_reads+arg_writes"
    descr="Reads and writes of the argument segment."></metric>
  <metric name="spill_mem_insts" category="Memory"
    expr="spill_reads+spill_writes"
    descr="Reads and writes of the spill segment."></metric>
  <metric name="group_mem_insts" category="Memory"
    expr="group_reads+group_writes"
    descr="Reads and writes of the group segment."></metric>
  <metric name="private_mem_insts" category="Memory"
    expr="private_reads+private_writes"
    descr="Reads and writes of the private segment."></metric>
  <metric name="readonly_mem_insts" category="Memory"
    expr="readonly_reads+readonly_writes"
    descr="Reads and writes of the read-only segment."></metric>
  <metric name="kernarg_mem_insts" category="Memory"
    expr="kernarg_reads+kernarg_writes"
    descr="Reads and writes of the kernel argument segment."></metric>
  <metric name="avg_translation_latency" category="Memory" better="lower"
    expr="tlb_cycles/tlb_requests"
    descr="The mean time that an address translation takes."></metric>

  # ROCm's counters, for one compute unit. eval shows them only when asked to.
  <metric name="MAX_WAVE_SIZE" category="inputs" expr="64"></metric>
  <metric name="SQ_WAVES" category="inputs" expr="num_completed_wfs"></metric>
  <metric name="SQ_INSTS_VALU" category="inputs" expr="valu_insts"></metric>
  <metric name="SQ_INSTS_SALU" category="inputs" expr="salu_insts"></metric>
  <metric name="SQ_INSTS_SMEM" category="inputs" expr="scalar_mem_reads+scalar_mem_writes"></metric>
  <metric name="SQ_INSTS_FLAT" category="inputs" expr="flat_vmem_insts+flat_lds_insts"></metric>
  <metric name="SQ_INSTS_FLAT_LDS_ONLY" category="inputs" expr="flat_lds_insts"></metric>
  <metric name="SQ_INSTS_LDS" category="inputs" expr="lds_no_flat_insts+flat_lds_insts"></metric>
  <metric name="SQ_THREAD_CYCLES_VALU" category="inputs" expr="thread_cycles_valu"></metric>
  <metric name="SQ_ACTIVE_INST_VALU" category="inputs" expr="inst_cycles_valu"></metric>
  <metric name="SQ_INST_CYCLES_SALU" category="inputs" expr="inst_cycles_salu"></metric>

  # ROCm subtracts FLAT reads and writes, which gem5 never counts in.
  <metric name="VFetchInsts" category="ROCm"
    expr="vector_mem_reads/num_completed_wfs"
    descr="Vector memory reads other than FLAT ones, per wavefront."></metric>
  <metric name="VWriteInsts" category="ROCm"
    expr="vector_mem_writes/num_completed_wfs"
    descr="Vector memory writes other than FLAT ones, per wavefront."></metric>
</snake_case>
