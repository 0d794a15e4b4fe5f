add_library(randd_core STATIC error.c)
