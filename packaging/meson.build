install_data('perfcntr-cli.bash', rename: 'perfcntr-cli',
  install_dir: get_option('datadir') / 'bash-completion/completions')

scdoc = find_program('scdoc', required: get_option('man'))
foreach page : scdoc.found() ? ['perfcntr-cli.1', 'libperfcntr.3', 'perfcntr.4'] : []
  custom_target(page, input: 'man' / page + '.scd', output: page,
    command: scdoc, feed: true, capture: true,
    install: true, install_dir: get_option('mandir') / 'man' + page.split('.')[1])
endforeach
