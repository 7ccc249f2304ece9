executable('bench_formulas', 'main.c', dependencies: [perfcntr_dep, libm, dependency('dl')])
