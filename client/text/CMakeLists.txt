randd_limit_stack_frames()

add_library(randd_text OBJECT decimal.c number.c parameter.c)
