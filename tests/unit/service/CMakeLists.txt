if(RANDD_DAEMON)
  randd_unit_test(config randd_config)
  randd_unit_test(service randd_service)
endif()
