# The emitter, which is installed for compiler authors, and the rewriter. They may use GLib.
BACKEND_CFLAGS = -I$(srcdir)/compiler_backend -I$(srcdir)/common $(GLIB_CFLAGS) \
	-DGCLIFE_PREFIX='"$(prefix)"' -DGCLIFE_BINDIR='"$(bindir)"' -DGCLIFE_LIBDIR='"$(libdir)"' \
	-DGCLIFE_INCLUDEDIR='"$(includedir)"' -DGCLIFE_WRAPPERDIR='"$(pkglibexecdir)"' \
	-DGCLIFE_DATADIR='"$(pkgdatadir)"'
EMITTER = compiler_backend/emit/emit.c compiler_backend/emit/emit_calls.c common/install_paths.c \
	common/shorten.c

include_HEADERS += compiler_backend/emit/gclife-emit.h
lib_LTLIBRARIES += libgclife-emit.la
libgclife_emit_la_SOURCES = $(EMITTER)
libgclife_emit_la_CFLAGS = $(AM_CFLAGS) $(BACKEND_CFLAGS)
libgclife_emit_la_LDFLAGS = -version-info 0:0:0 -export-symbols-regex '^gclife_emit_'
libgclife_emit_la_LIBADD = $(GLIB_LIBS)

noinst_LIBRARIES += libbackend.a
libbackend_a_SOURCES = \
	common/elf_file.c \
	common/preload.c \
	common/program.c \
	common/scratch.c \
	common/wrapper_names.c \
	compiler_backend/driver/cc_dependencies.c \
	compiler_backend/driver/cc_source.c \
	compiler_backend/driver/ccache.c \
	compiler_backend/driver/compiler.c \
	compiler_backend/driver/driver.c \
	compiler_backend/driver/linked_libgc.c \
	compiler_backend/driver/pragmas.c \
	compiler_backend/driver/preprocess.c \
	compiler_backend/driver/traceable.c \
	compiler_backend/driver/traced_command.c \
	compiler_backend/hosts/c.c \
	compiler_backend/hosts/crystal.c \
	compiler_backend/hosts/cxx.c \
	compiler_backend/hosts/host.c \
	compiler_backend/hosts/launch.c \
	compiler_backend/hosts/nim.c \
	compiler_backend/hosts/nim_cache.c \
	compiler_backend/hosts/nim_config.c \
	compiler_backend/hosts/nim_launch.c \
	compiler_backend/hosts/nim_lines.c \
	compiler_backend/hosts/nim_names.c \
	compiler_backend/hosts/nimble.c \
	compiler_backend/hosts/nit.c \
	compiler_backend/hosts/stalin.c \
	compiler_backend/hosts/v.c \
	compiler_backend/hosts/v_lines.c \
	compiler_backend/parse/c_declarations.c \
	compiler_backend/parse/c_functions.c \
	compiler_backend/parse/c_outline.c \
	compiler_backend/parse/c_types.c \
	compiler_backend/parse/c_wrappers.c \
	compiler_backend/parse/cc_command.c \
	compiler_backend/parse/cc_options.c \
	compiler_backend/parse/lexer.c \
	compiler_backend/rewrite/allocators.c \
	compiler_backend/rewrite/breakpoints.c \
	compiler_backend/rewrite/marks.c \
	compiler_backend/rewrite/shape_writer.c \
	compiler_backend/rewrite/unit.c \
	$(EMITTER)
libbackend_a_CFLAGS = $(AM_CFLAGS) $(BACKEND_CFLAGS) $(DW_CFLAGS)
