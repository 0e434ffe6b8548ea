# The ring's turn protocol under forced interleavings. turns.h says how that works.
check_PROGRAMS += turn-test
TESTS += turn-test
turn_test_SOURCES = tests/turns/explore.c tests/turns/hooks.c tests/unit/fake_ring.c
turn_test_CFLAGS = $(AM_CFLAGS) $(RECORDER_CFLAGS)
turn_test_LDADD = libsides.a librecorder.a $(ANALYSIS_LIBS)

check_LIBRARIES += libsides.a
libsides_a_SOURCES = tests/turns/sides.c format/packer.c
libsides_a_CFLAGS = $(turn_test_CFLAGS) $(RUNTIME_TEST_CFLAGS)
# This replaces the user's flags, since no other sanitizer can be combined with it.
tests/turns/libsides_a-sides.$(OBJEXT): override CFLAGS = -O2 -g -fsanitize=thread
