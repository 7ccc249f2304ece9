<a7xx>
<metric name='alu' block = "SP" event=0x1/>
<metric name=P expr='alu / bv_sp.A7XX_PERF_SP_BUSY_CYCLES // why' unverified="a6xx a7xx"/>
</a7xx>
