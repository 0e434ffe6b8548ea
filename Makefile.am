ACLOCAL_AMFLAGS = -I build-aux/m4
AM_CPPFLAGS = -include config.h -I$(srcdir)
AM_CFLAGS = -std=gnu11 $(WARNINGS)
ARFLAGS = cr

include_HEADERS =
lib_LTLIBRARIES =
noinst_LIBRARIES =
EXTRA_DIST =
BUILT_SOURCES =
CLEANFILES =

include clib/Makefile.inc
include compiler_backend/Makefile.inc
include analysis/Makefile.inc
include recorder/Makefile.inc
include cli/Makefile.inc
include tests/Makefile.inc
include tests/fuzz/Makefile.inc
include tests/turns/Makefile.inc

dist_pkgdata_DATA = misc/ccache.h misc/gclife.lttng misc/gclife.rules.yml misc/Nit_Compiler.lttng
nodist_pkgconfig_DATA = misc/gclife.pc misc/gclife-emit.pc
examplesdir = $(docdir)/examples
dist_examples_DATA = \
	misc/examples/generator.c misc/examples/lifetimes.py misc/examples/queue.c \
	misc/examples/readings.c misc/examples/sessions.c misc/examples/thumbnails.c
nimdir = $(pkgdatadir)/nim
dist_nim_DATA = misc/nim/gclife.nim
crystaldir = $(pkgdatadir)/crystal
dist_crystal_DATA = misc/crystal/gclife.cr misc/crystal/gclife_prelude.cr misc/crystal/gclife_shapes.cr \
	misc/crystal/gclife_fibers.cr
dist_pkglibexec_SCRIPTS = misc/crystal/gclife-crystal-link
crystalpreludedir = $(crystaldir)/prelude
dist_crystalprelude_DATA = misc/crystal/prelude/prelude.cr
dist_doc_DATA = \
	CHANGELOG.md README.md \
	docs/architecture.md docs/calls.md docs/faults.md docs/figures.md docs/find-a-leak.md \
	docs/hosts.md docs/large-process.md docs/limits.md docs/page.png docs/slow-collector.md docs/trace-format.md
dist_man_MANS = \
	man/babeltrace2-plugin-gclife.7 man/gclife-attach.1 man/gclife-calls.1 man/gclife-cc.1 \
	man/gclife-check.1 man/gclife-ctl.1 man/gclife-diff.1 man/gclife-dump.1 man/gclife-snapshot.1 \
	man/gclife-export.1 man/gclife-nim.1 man/gclife-nimble.1 man/gclife-nitc.1 \
	man/gclife-record.1 man/gclife-report.1 man/gclife-stalin.1 man/gclife-top.1 \
	man/gclife-trace.3 man/gclife-c++.1 man/gclife-crystal.1 man/gclife-shards.1 \
	man/gclife-holders.1 man/gclife-metrics.7 \
	man/gclife-tune.1 man/gclife-v.1 man/gclife-why.1 man/gclife.1 man/libgclife-emit.3 \
	man/libgclife.3

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = misc/completion/gclife
EXTRA_DIST += LICENSE CONTRIBUTING.md debian dev scripts .clang-format .clang-tidy
EXTRA_DIST += analysis/languages/.clang-tidy
EXTRA_DIST += $(filter %.h,$(C_FILES))

# The cases, the project and the golden files are odd on purpose, and must stay as they are.
C_FILES = $(shell find $(addprefix $(srcdir)/,analysis cli clib common compiler_backend format misc recorder tests) \
	-name '*.[ch]' -not -path '*/tests/cases/*' -not -path '*/tests/golden/*' \
	-not -path '*/tests/project/*' -not -path '*/tests/v/*' | sort)
SHELL_FILES = \
	dev misc/completion/gclife misc/crystal/gclife-crystal-link tests/nit/nitc tests/v/v tests/run-suite tests/abi/dump \
	tests/bench/run scripts/* tests/calls-between tests/differential tests/bench/*.bash \
	tests/*.bash $$(find tests -name '*.bats')
TIDY_FLAGS = $(AM_CPPFLAGS) -std=gnu11 -I. $(BACKEND_CFLAGS) $(ANALYSIS_CFLAGS) \
	-I$(srcdir)/cli -I$(srcdir)/compiler_backend/hosts -I$(srcdir)/tests/nit -I$(srcdir)/tests/bench \
	-DSTORED_TRACES='""'
tidy/misc/%: TIDY_FLAGS += -I$(srcdir)/compiler_backend/emit
tidy/tests/%: TIDY_FLAGS += $(RUNTIME_TEST_CFLAGS)
tidy/clib/%: TIDY_FLAGS = $(AM_CPPFLAGS) -std=gnu11 -I. -I$(srcdir)/clib -I$(srcdir)/clib/include \
	-I$(srcdir)/common

format:
	clang-format -i $(C_FILES)

lint: lint-format lint-shell lint-man $(patsubst $(srcdir)/%,tidy/%,$(filter %.c,$(C_FILES)))

lint-format:
	clang-format --dry-run --Werror $(C_FILES)

lint-shell:
	cd $(srcdir) && shellcheck -x $(SHELL_FILES) $$(ls -d .ci/run 2>/dev/null)

lint-man:
	cd $(srcdir) && mandoc -T lint -W warning $(dist_man_MANS)

# The analyser's budget for each function. Its own default, 225000, takes four times as long.
TIDY_NODES = 25000

tidy/%: $(srcdir)/% config.h
	@out=$$(clang-tidy --quiet $< -- $(TIDY_FLAGS) -Xclang -analyzer-config \
		-Xclang max-nodes=$(TIDY_NODES) 2>&1) || { echo "$$out"; exit 1; }

.PHONY: format lint lint-format lint-shell lint-man
