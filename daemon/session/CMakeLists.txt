add_library(randd_session STATIC
  arrays.c blocks.c decode.c inbox.c mappings.c outbox.c pacing.c readahead.c replies.c report.c
  requests.c routing.c session.c spec.c strict.c)
target_link_libraries(randd_session PUBLIC randd_workers randd_proto)
