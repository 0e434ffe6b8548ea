# The emitter, which is installed for compiler authors, and the rewriter. They may use GLib.
BACKEND_CFLAGS = -I$(srcdir)/compiler_backend -I$(srcdir)/common $(GLIB_CFLAGS) \
	-DGCLIFE_PREFIX='"$(prefix)"' -DGCLIFE_BINDIR='"$(bindir)"' -DGCLIFE_LIBDIR='"$(libdir)"' \
	-DGCLIFE_INCLUDEDIR='"$(includedir)"' -DGCLIFE_WRAPPERDIR='"$(pkglibexecdir)"' \
	-DGCLIFE_DATADIR='"$(pkgdatadir)"'
EMITTER = compiler_backend/emit.c compiler_backend/emit_calls.c compiler_backend/layout.c \
	common/shorten.c

include_HEADERS += compiler_backend/gclife-emit.h
lib_LTLIBRARIES += libgclife-emit.la
libgclife_emit_la_SOURCES = $(EMITTER)
libgclife_emit_la_CFLAGS = $(AM_CFLAGS) $(BACKEND_CFLAGS)
libgclife_emit_la_LDFLAGS = -version-info 0:0:0 -export-symbols-regex '^gclife_emit_'
libgclife_emit_la_LIBADD = $(GLIB_LIBS)

noinst_LIBRARIES += libbackend.a
libbackend_a_SOURCES = \
	$(EMITTER) compiler_backend/allocators.c compiler_backend/breakpoints.c \
	compiler_backend/c_declarations.c compiler_backend/c_outline.c compiler_backend/c_types.c \
	compiler_backend/c_wrappers.c compiler_backend/cc_command.c \
	compiler_backend/cc_dependencies.c compiler_backend/cc_options.c \
	compiler_backend/cc_source.c compiler_backend/ccache.c compiler_backend/compiler.c \
	compiler_backend/driver.c compiler_backend/host.c compiler_backend/lexer.c \
	compiler_backend/linked_libgc.c compiler_backend/marks.c \
	compiler_backend/pragmas.c compiler_backend/preprocess.c \
	compiler_backend/shape_writer.c compiler_backend/traceable.c \
	compiler_backend/traced_command.c compiler_backend/unit.c compiler_backend/hosts/c.c \
	compiler_backend/hosts/crystal.c compiler_backend/hosts/cxx.c compiler_backend/hosts/nim.c \
	compiler_backend/hosts/nim_cache.c compiler_backend/hosts/nim_config.c \
	compiler_backend/hosts/nim_launch.c compiler_backend/hosts/nim_lines.c \
	compiler_backend/hosts/nim_names.c compiler_backend/hosts/nimble.c \
	compiler_backend/hosts/nit.c compiler_backend/hosts/stalin.c \
	compiler_backend/hosts/table.c compiler_backend/hosts/v.c \
	compiler_backend/hosts/v_lines.c compiler_backend/hosts/v_lines.h common/scratch.c \
	common/elf_file.c common/preload.c common/program.c common/wrapper_names.c
libbackend_a_CFLAGS = $(AM_CFLAGS) $(BACKEND_CFLAGS)
