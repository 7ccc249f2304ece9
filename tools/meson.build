subdir('cli')
subdir('capture')
subdir('expose')
