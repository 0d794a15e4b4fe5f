target_sources(randd_client_internals PRIVATE
  checkpoint.c cursor.c prefetch.c provenance.c receipt.c receipt_array.c receipt_text.c rng.c
  serial.c single.c state.c token.c typed.c typed_calls.c
  $<TARGET_OBJECTS:randd_text>)
