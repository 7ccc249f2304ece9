subdir('cli')
subdir('capture')
