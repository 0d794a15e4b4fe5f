randd_unit_test(config randd_config)
