ACLOCAL_AMFLAGS = -I build-aux/m4
AM_CPPFLAGS = -include config.h
AM_CFLAGS = -std=gnu11 $(WARNINGS)
ARFLAGS = cr

include_HEADERS =
lib_LTLIBRARIES =
noinst_LIBRARIES =
EXTRA_DIST =

include clib/Makefile.inc
include compiler_backend/Makefile.inc
include analysis/Makefile.inc
include cli/Makefile.inc
