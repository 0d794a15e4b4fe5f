randd_unit_test(session_allocations randd_session_rig)
target_link_options(test-session-allocations PRIVATE
                    LINKER:--wrap=malloc,--wrap=calloc,--wrap=aligned_alloc,--wrap=realloc,--wrap=free)
