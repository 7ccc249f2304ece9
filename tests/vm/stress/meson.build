stress_sources = files('crowd.c', 'device.c', 'faults.c', 'fuzz.c', 'main.c', 'outputs.c')
executable('stress', stress_sources)
