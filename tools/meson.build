subdir('cli')
subdir('vklayer')
