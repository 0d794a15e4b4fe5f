target_sources(randd_client_internals PRIVATE
  ahead.c checkpoint.c cursor.c next.c place.c receipt.c sealed.c serial.c source.c typed.c
  $<TARGET_OBJECTS:randd_text>)
