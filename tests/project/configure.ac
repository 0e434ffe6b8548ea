AC_INIT([project], [1])
AM_INIT_AUTOMAKE([foreign])
AC_CONFIG_HEADERS([config.h])
LT_INIT
AC_SEARCH_LIBS([GC_malloc], [gc])
AC_CHECK_FUNCS([GC_memalign GC_absent])
AC_CHECK_SIZEOF([long])
AC_DEFINE([LABEL_BYTES], [13], [The room in a label.])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
