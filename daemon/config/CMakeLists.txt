pkg_check_modules(INIH REQUIRED IMPORTED_TARGET GLOBAL inih)

add_library(randd_config STATIC check.c config.c file.c identity.c keys.c print.c quantity.c
                                rules.c value.c)
target_link_libraries(randd_config PUBLIC randd_proto randd_service PRIVATE PkgConfig::INIH)

# Debian's inih can take lines longer than 200 bytes.
include(CheckSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES PkgConfig::INIH)
check_symbol_exists(ini_max_line ini.h RD_INI_HAS_MAX_LINE)
if(RD_INI_HAS_MAX_LINE)
  target_compile_definitions(randd_config PRIVATE RD_INI_HAS_MAX_LINE)
endif()
