check_PROGRAMS = unit-tests
TESTS = unit-tests
unit_tests_SOURCES = \
	tests/unit/c_types_test.c tests/unit/calls_test.c tests/unit/cc_command_test.c \
	tests/unit/dominators_test.c tests/unit/findings_test.c tests/unit/ledger_test.c \
	tests/unit/holders_test.c \
	tests/unit/main.c tests/unit/mapped_test.c tests/unit/names_test.c tests/unit/packed_test.c \
	tests/unit/fake_ring.c tests/unit/fit_test.c tests/unit/format_test.c tests/unit/slot_reader_test.c \
	tests/unit/pattern_test.c tests/unit/rewriter_test.c tests/unit/views_test.c \
	clib/base/activity.c \
	clib/base/libc.c clib/base/memory.c clib/base/process.c clib/base/span.c clib/libgc/libgc.c \
	clib/libgc/block_headers.c clib/libgc/marks.c \
	common/inspect/block_index.c common/inspect/target.c common/inspect/target_module.c \
	clib/objects/ledger.c clib/objects/ledger_index.c \
	clib/objects/ledger_sweep.c clib/objects/ledger_table.c clib/objects/sample_filter.c format/packer.c \
	clib/unscanned/mapped.c
# The tests of the runtime need its private headers, which the tools cannot include.
RUNTIME_TEST_CFLAGS = -idirafter $(srcdir)/clib
unit_tests_CFLAGS = $(RUNTIME_TEST_CFLAGS) $(AM_CFLAGS) $(BACKEND_CFLAGS) $(ANALYSIS_CFLAGS) $(CHECK_CFLAGS) \
	-I$(srcdir)/compiler_backend/hosts
unit_tests_LDADD = librecorder.a libbackend.a $(ANALYSIS_LIBS) $(CHECK_LIBS) $(GC_LIBS)
AM_TESTS_ENVIRONMENT = export GOLDEN="$(srcdir)/tests/golden";

# The other tests, the demo and the benchmarks use gclife as installed, here.
STAGE = $(abs_builddir)/stage
STAGED = PATH="$(STAGE)$(bindir):$$PATH" GCLIFE_STAGED_PREFIX="$(STAGE)$(prefix)" GCLIFE_BUILD="$(abs_builddir)"

stage: all
	rm -rf "$(STAGE)"
	$(MAKE) $(AM_MAKEFLAGS) install DESTDIR="$(STAGE)" >stage.log 2>&1 || { cat stage.log; exit 1; }

# make check SUITES='cc nim' runs only those. With -j, suites run side by side, slowest first.
SLOW = \
	runtime why languages cc truth harm nim stress libgcs sites guile outside_types signals \
	collector calls cases fidelity side_effects ring manners
SUITES = $(SLOW) $(filter-out $(SLOW),$(sort $(basename $(notdir $(wildcard $(srcdir)/tests/*.bats)))))

check-local: $(SUITES:%=suite/%)

# These suites take too long for CI.
check-real: $(patsubst $(srcdir)/tests/%.bats,suite/%,$(wildcard $(srcdir)/tests/real/*.bats))

# So do the tests that are tagged as long. make check TEST_TAGS=long runs only those.
TEST_TAGS = !long

suite/%: stage
	$(STAGED) $(srcdir)/tests/run-suite $* --filter-tags '$(TEST_TAGS)'

# make bench BENCH=calls runs only tests/bench/calls.bash.
bench: stage
	$(STAGED) $(srcdir)/tests/bench/run $(BENCH)

# make soak SOAK_SECONDS=60 runs for a minute.
SOAK_SECONDS ?= 600

soak: stage
	$(STAGED) env SOAK_SECONDS=$(SOAK_SECONDS) $(srcdir)/tests/bench/run soak

# make stress SEEDS='41 41' runs one seed again.
SEEDS = 1 2000

stress: stage
	$(STAGED) $(srcdir)/tests/stress $(SEEDS)

# make heap-shapes SHAPES='41 41' runs one seed again.
SHAPES = 9001 9200

heap-shapes: stage
	$(STAGED) $(srcdir)/tests/heap-shapes $(SHAPES)

# After a change to what the libraries export; tests/abi.bats compares them with these.
abi-dump: stage
	$(srcdir)/tests/abi/dump "$(STAGE)$(prefix)" $(srcdir)/tests/abi

clean-local:
	rm -rf "$(STAGE)" stage.log

.PHONY: stage check-real bench soak stress heap-shapes abi-dump
EXTRA_DIST += \
	tests/abi tests/bench tests/cases tests/golden tests/heap-readers tests/nit tests/programs tests/project \
	tests/real tests/v tests/traces tests/ctf-2 tests/calls-between tests/differential tests/stress \
	tests/stress.jq tests/heap-shapes tests/run-suite $(wildcard $(srcdir)/tests/*.bash $(srcdir)/tests/*.bats)
