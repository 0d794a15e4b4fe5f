add_subdirectory(text)
add_subdirectory(lib)
# A wheel has no randc, and so needs no Jansson.
if(NOT SKBUILD)
  add_subdirectory(cli)
endif()
add_subdirectory(examples)
add_subdirectory(python)
