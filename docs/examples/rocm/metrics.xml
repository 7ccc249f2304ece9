<gfx90a>
  <metric name="VALUInsts" expr=SQ_INSTS_VALU/SQ_WAVES descr="Vector instructions per wave"></metric>
  <metric name="WavesPerCU" expr=SQ_WAVES/CU_NUM descr="Waves for each compute unit"></metric>
  <metric name="L2CacheHit" expr=100*reduce(TCC_HIT,sum)/(reduce(TCC_HIT,sum)+reduce(TCC_MISS,sum)) descr="Hits in percent"></metric>
</gfx90a>
<gfx1036>
  <metric name="WavesPerWGP" expr=2*SQ_WAVES/CU_NUM descr="Waves for each workgroup processor"></metric>
</gfx1036>
