bin_PROGRAMS = gclife
gclife_SOURCES = \
	cli/cli.c \
	cli/command_archiver.c \
	cli/command_attach.c \
	cli/command_calls.c \
	cli/command_check.c \
	cli/command_compile.c \
	cli/command_ctl.c \
	cli/command_diff.c \
	cli/command_dump.c \
	cli/command_export.c \
	cli/command_record.c \
	cli/command_report.c \
	cli/command_top.c \
	cli/command_tune.c \
	cli/command_why.c \
	cli/control_client.c \
	cli/control_views.c \
	cli/main.c \
	cli/output_file.c \
	cli/proc.c \
	cli/real_tool.c \
	cli/ring_request.c \
	cli/screen.c \
	cli/view_options.c \
	common/snapshot_request.c \
	recorder/answers.c \
	recorder/channels.c \
	recorder/child.c \
	recorder/contexts.c \
	recorder/daemon.c \
	recorder/descendants.c \
	recorder/destination.c \
	recorder/detach.c \
	recorder/disk_watch.c \
	recorder/kept_record.c \
	recorder/metadata.c \
	recorder/mirror.c \
	recorder/own_lttng.c \
	recorder/peaks.c \
	recorder/record_patterns.c \
	recorder/record_settings.c \
	recorder/recorder.c \
	recorder/ring_file.c \
	recorder/ring_reader.c \
	recorder/session.c \
	recorder/session_settings.c \
	recorder/signal_witness.c \
	recorder/slot_reader.c \
	recorder/target.c \
	recorder/untraced.c \
	recorder/watchdog.c \
	recorder/work_folder.c
# Nothing of ours calls into this one, so an archive would leave it out.
gclife_SOURCES += analysis/reader/overrides.c
gclife_CFLAGS = $(AM_CFLAGS) -I$(srcdir)/cli $(BACKEND_CFLAGS) $(ANALYSIS_CFLAGS) $(CTL_CFLAGS)
gclife_LDADD = libbackend.a $(ANALYSIS_LIBS) $(CTL_LIBS)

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
