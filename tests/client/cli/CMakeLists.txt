randd_unit_test(output randd_cli_files)
target_link_options(test-output PRIVATE LINKER:--wrap=access,--wrap=fsync)
