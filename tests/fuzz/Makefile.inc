# The fuzz targets, and the builds under sanitizers.
FUZZERS = fuzz-control fuzz-events fuzz-pattern fuzz-rewriter fuzz-slot
check_PROGRAMS += $(FUZZERS)
TESTS += $(FUZZERS)

FUZZ_CFLAGS = $(AM_CFLAGS) $(BACKEND_CFLAGS) $(ANALYSIS_CFLAGS)
# An archive, so that libFuzzer's main() can take its place.
check_LIBRARIES = libseeded.a
libseeded_a_SOURCES = tests/fuzz/fuzz.h tests/fuzz/pattern_words.h tests/fuzz/seeded.c
libseeded_a_CFLAGS = $(FUZZ_CFLAGS)

fuzz_control_SOURCES = tests/fuzz/control.c recorder/control_client.c recorder/proc.c common/control.c
fuzz_control_CFLAGS = $(FUZZ_CFLAGS)
fuzz_control_LDFLAGS = -no-install -Wl,--no-as-needed
fuzz_control_LDADD = libseeded.a libgclife.la $(GLIB_LIBS)
EXTRA_fuzz_control_DEPENDENCIES = .libs/gclife

# Where the runtime looks for its provider.
.libs/gclife: | lttng-provider.la
	$(AM_V_at)$(LN_S) . $@

fuzz_events_SOURCES = tests/fuzz/events.c tests/fuzz/stored.c tests/fuzz/stored.h
FUZZ_CFLAGS += -DSTORED_TRACES='"$(abs_srcdir)/tests/traces"'
fuzz_events_CFLAGS = $(FUZZ_CFLAGS)
fuzz_events_LDFLAGS = -Wl,--wrap=event_type_named
fuzz_events_LDADD = libseeded.a libbackend.a $(ANALYSIS_LIBS)

fuzz_pattern_SOURCES = tests/fuzz/pattern.c common/pattern.c common/values.c
fuzz_pattern_CFLAGS = $(FUZZ_CFLAGS)
fuzz_pattern_LDADD = libseeded.a $(GLIB_LIBS)

fuzz_rewriter_SOURCES = tests/fuzz/rewriter.c
fuzz_rewriter_CFLAGS = $(FUZZ_CFLAGS)
fuzz_rewriter_LDADD = libseeded.a libbackend.a $(GLIB_LIBS)

fuzz_slot_SOURCES = tests/fuzz/slot.c tests/unit/fake_ring.c format/packer.c
fuzz_slot_CFLAGS = $(FUZZ_CFLAGS)
fuzz_slot_LDADD = libseeded.a librecorder.a $(ANALYSIS_LIBS)

# Each of the two builds has a folder below this one. An empty GLib array is null, and FOR_EACH adds
# 0 to that, which only clang's pointer-overflow minds.
SANITIZERS = -fsanitize=address,undefined -fno-sanitize=pointer-overflow -fno-sanitize-recover=all
FLAGS_sanitized = -O0 -gline-tables-only $(SANITIZERS)
FLAGS_fuzzing = -O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link

sanitized/config.status fuzzing/config.status: %/config.status:
	$(MKDIR_P) $*
	cd $* && $(abs_srcdir)/configure --quiet --prefix='$(prefix)' --libdir='$(libdir)' CC=clang CFLAGS='$(FLAGS_$*)'

# The unit tests, and the suites with a sanitized gclife. Its runtime stays as it is, because the
# traced programs are not sanitized. A report fails this even where a test expects gclife to fail.
# The search for leaks can crash on the thread-local variables of a library from dlopen(), if it follows them.
SANITIZED = $(abs_builddir)/sanitized

sanitize: stage sanitized/config.status
	$(MAKE) $(AM_MAKEFLAGS) -C sanitized gclife $(TESTS)
	G_SLICE=always-malloc $(MAKE) $(AM_MAKEFLAGS) -C sanitized check-TESTS VERBOSE=1
	rm -rf sanitized/stage sanitized/report.*
	cp -a "$(STAGE)" sanitized/stage
	cp sanitized/gclife "sanitized/stage$(bindir)"
	GCLIFE_SANITIZED=1 G_SLICE=always-malloc \
		ASAN_OPTIONS='log_path="$(SANITIZED)/report":disable_coredump=0:intercept_tls_get_addr=0' \
		LSAN_OPTIONS='suppressions="$(abs_srcdir)/tests/fuzz/leaks.supp":print_suppressions=0' \
		$(MAKE) $(AM_MAKEFLAGS) -o stage STAGE="$(SANITIZED)/stage" $(SUITES:%=suite/%); \
	status=$$?; ! cat sanitized/report.* 2>/dev/null && exit $$status

# make fuzz FUZZ=events FUZZ_SECONDS=600. What fails is saved in fuzzing/, and so is the corpus.
FUZZ = $(FUZZERS:fuzz-%=%)
FUZZ_SECONDS = 60
SEEDS_rewriter = $(abs_srcdir)/tests/golden $(abs_srcdir)/tests/cases $(abs_srcdir)/tests/nit

fuzz: $(FUZZ:%=fuzz/%)

fuzzers: fuzzing/config.status
	$(MAKE) $(AM_MAKEFLAGS) -C fuzzing $(FUZZERS) LDFLAGS=-fsanitize=fuzzer

fuzz/%: fuzzers
	$(MKDIR_P) fuzzing/corpus/$*
	cd fuzzing && G_DEBUG=fatal-warnings G_SLICE=always-malloc ./fuzz-$* -max_total_time=$(FUZZ_SECONDS) \
		-timeout=10 -malloc_limit_mb=100 -len_control=20 -artifact_prefix=$*- corpus/$* $(SEEDS_$*)

EXTRA_DIST += tests/fuzz/leaks.supp

distclean-local:
	rm -rf sanitized fuzzing

.PHONY: fuzz fuzzers sanitize
