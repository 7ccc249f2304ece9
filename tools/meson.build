subdir('cli')
subdir('capture')
subdir('expose')
subdir('passes')
