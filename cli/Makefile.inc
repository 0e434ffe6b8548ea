bin_PROGRAMS = gclife
gclife_SOURCES = \
	cli/cli.c cli/command_archiver.c cli/command_attach.c cli/command_calls.c \
	cli/command_check.c cli/command_compile.c cli/command_ctl.c cli/command_diff.c \
	cli/command_dump.c cli/command_export.c cli/command_record.c cli/command_report.c \
	cli/command_top.c cli/command_tune.c cli/command_why.c cli/control_client.c \
	cli/control_views.c cli/main.c cli/output_file.c cli/proc.c cli/real_tool.c cli/ring_request.c cli/screen.c \
	cli/view_options.c cli/record/answers.c cli/record/channels.c cli/record/child.c \
	cli/record/contexts.c cli/record/daemon.c cli/record/descendants.c \
	cli/record/destination.c cli/record/detach.c cli/record/disk_watch.c \
	cli/record/kept_record.c cli/record/metadata.c cli/record/mirror.c cli/record/own_lttng.c \
	cli/record/peaks.c cli/record/record_patterns.c cli/record/record_settings.c \
	cli/record/recorder.c cli/record/ring_file.c cli/record/ring_reader.c cli/record/session.c \
	cli/record/session_settings.c cli/record/signal_witness.c cli/record/slot_reader.c \
	cli/record/target.c cli/record/untraced.c cli/record/watchdog.c \
	cli/record/work_folder.c common/snapshot_request.c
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
