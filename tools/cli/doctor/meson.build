cli_sources += files('doctor.c', 'remedies.c', 'self_test.c')
