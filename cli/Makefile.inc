bin_PROGRAMS = gclife
gclife_SOURCES = \
	cli/attached_server.c \
	cli/command_archiver.c \
	cli/command_attach.c \
	cli/command_calls.c \
	cli/command_check.c \
	cli/command_compile.c \
	cli/command_ctl.c \
	cli/command_diff.c \
	cli/command_dump.c \
	cli/command_export.c \
	cli/command_holders.c \
	cli/command_record.c \
	cli/command_report.c \
	cli/command_snapshot.c \
	cli/command_top.c \
	cli/command_tune.c \
	cli/command_why.c \
	cli/control_views.c \
	cli/glimpser.c \
	cli/diff_snapshots.c \
	cli/main.c \
	cli/messages.c \
	cli/option_file.c \
	cli/options.c \
	cli/output_file.c \
	cli/read_traces.c \
	cli/real_tool.c \
	cli/record_patterns.c \
	cli/recording.c \
	cli/screen.c \
	cli/session_options.c \
	cli/snapshot_options.c \
	cli/top_snapshots.c \
	cli/tune_measure.c \
	cli/untraced.c \
	cli/view_options.c \
	cli/watchdog.c
# Nothing of ours calls into this one, so an archive would leave it out.
gclife_SOURCES += analysis/reader/overrides.c
gclife_CFLAGS = $(AM_CFLAGS) $(RECORDER_CFLAGS)
gclife_LDADD = $(RECORDER_LIBS)

# Under these names gclife stands in for a compiler, or for an archiver that CMake finds beside one.
WRAPPERS = gclife-cc gclife-gcc gclife-clang gclife-c++ gclife-g++ gclife-clang++ \
	gclife-gcc-ar gclife-gcc-ranlib gclife-llvm-ar gclife-llvm-ranlib nimble/nim
# A traced build looks for headers here, where it finds no others.
HEADER_LINKS = gclife.h gclife-heap.h gclife-import.h gclife-trace.h

install-exec-hook:
	$(MKDIR_P) "$(DESTDIR)$(pkglibexecdir)/nimble" "$(DESTDIR)$(pkgdatadir)/include" \
		"$(DESTDIR)$(pkglibdir)"
	ln -sf ../libgclife.so.0 "$(DESTDIR)$(pkglibdir)"
	for name in $(WRAPPERS); do \
		rm -f "$(DESTDIR)$(pkglibexecdir)/$$name" && \
		ln -sr "$(DESTDIR)$(bindir)/gclife" "$(DESTDIR)$(pkglibexecdir)/$$name" || exit; \
	done
	for name in $(HEADER_LINKS); do \
		rm -f "$(DESTDIR)$(pkgdatadir)/include/$$name" && \
		ln -sr "$(DESTDIR)$(includedir)/$$name" "$(DESTDIR)$(pkgdatadir)/include/$$name" || exit; \
	done

uninstall-hook:
	rm -f "$(DESTDIR)$(pkglibdir)/libgclife.so.0"
	for name in $(WRAPPERS); do rm -f "$(DESTDIR)$(pkglibexecdir)/$$name"; done
	for name in $(HEADER_LINKS); do rm -f "$(DESTDIR)$(pkgdatadir)/include/$$name"; done
