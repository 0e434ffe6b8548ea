AC_PREREQ([2.71])
AC_INIT([gclife], [0.2.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([build-aux/m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_PROG_LN_S
AM_PROG_AR
LT_INIT([disable-static])
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([install the package pkgconf])])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([pkg-config is missing: install the package pkgconf])])

# Everything that is missing is named at once, with its Debian package.
missing=
AC_DEFUN([GCLIFE_LIBRARY], [PKG_CHECK_MODULES([$1], [$2], [], [missing="$missing $3"])])
AC_DEFUN([GCLIFE_PROGRAM], [
	AC_PATH_PROG([$1], [$2])
	AS_IF([test -z "$$1"], [$4="$$4 $3"])])

GCLIFE_LIBRARY([GC], [bdw-gc >= 8.2], [libgc-dev])
GCLIFE_LIBRARY([UST], [lttng-ust >= 2.13], [liblttng-ust-dev])
UST_CFLAGS=$(echo " $UST_CFLAGS" | sed "s/ -I/ -isystem /g") # its macros are not for our warnings
GCLIFE_LIBRARY([CTL], [lttng-ctl >= 2.13], [liblttng-ctl-dev])
GCLIFE_LIBRARY([BABELTRACE2], [babeltrace2 >= 2.0], [libbabeltrace2-dev])
GCLIFE_LIBRARY([GLIB], [glib-2.0 >= 2.70], [libglib2.0-dev])
GCLIFE_LIBRARY([JANSSON], [jansson], [libjansson-dev])
GCLIFE_LIBRARY([DW], [libdw libelf], [libdw-dev])
GCLIFE_LIBRARY([ZLIB], [zlib], [zlib1g-dev])
GCLIFE_LIBRARY([MICROHTTPD], [libmicrohttpd >= 0.9.71], [libmicrohttpd-dev])
GCLIFE_PROGRAM([LTTNG_SESSIOND], [lttng-sessiond], [lttng-tools], [missing])
GCLIFE_PROGRAM([BABELTRACE2], [babeltrace2], [babeltrace2], [missing])
AC_CHECK_HEADER([sys/sdt.h], [], [missing="$missing systemtap-sdt-dev"])
AC_CHECK_LIB([iberty], [cplus_demangle_v3_callback], [:], [missing="$missing libiberty-dev"])
AC_CHECK_LIB([Zydis], [ZydisDecoderDecodeFull], [:], [missing="$missing libzydis-dev"])
AC_ARG_VAR([CHART_JS], [Chart.js 3 as one script, which is built into gclife for its HTML page])
AC_ARG_VAR([CHART_JS_LICENCE], [the notice that goes with it])
: "${CHART_JS:=/usr/share/javascript/chart.js/chart.min.js}"
: "${CHART_JS_LICENCE:=/usr/share/doc/libjs-chart.js/copyright}"
AS_IF([test ! -r "$CHART_JS" || test ! -r "$CHART_JS_LICENCE"], [missing="$missing libjs-chart.js"])
AS_IF([test -n "$missing"], [AC_MSG_ERROR([parts are missing. On Debian: apt-get install$missing])])
other_libs=$LIBS LIBS="$CTL_LIBS $BABELTRACE2_LIBS $LIBS"
AC_CHECK_FUNCS([lttng_session_descriptor_set_trace_format bt_trace_class_get_graph_mip_version])
LIBS=$other_libs
AC_CHECK_FUNCS([_dl_find_object pidfd_open], [], [AC_MSG_ERROR([gclife needs glibc 2.36 or later])])

missing_for_tests=
PKG_CHECK_MODULES([CHECK], [check], [], [missing_for_tests=" check"])
GCLIFE_PROGRAM([BATS], [bats], [bats], [missing_for_tests])
GCLIFE_PROGRAM([JQ], [jq], [jq], [missing_for_tests])
GCLIFE_PROGRAM([BABELTRACE], [babeltrace], [babeltrace], [missing_for_tests])
GCLIFE_PROGRAM([NIM_PROGRAM], [nim], [nim], [missing_for_tests])
GCLIFE_PROGRAM([STALIN_PROGRAM], [stalin], [stalin], [missing_for_tests])
GCLIFE_PROGRAM([CLANG], [clang], [clang], [missing_for_tests])
AS_IF([test -n "$missing_for_tests"],
	[AC_MSG_WARN([the tests need more. On Debian: apt-get install$missing_for_tests])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNINGS="-Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes"
WARNINGS="$WARNINGS -Wformat=2 -Wno-format-nonliteral -Wundef -Wvla"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AC_CONFIG_FILES([Makefile misc/gclife-emit.pc misc/gclife.pc])
AC_OUTPUT
