bin_PROGRAMS = gclife
gclife_SOURCES = \
	cli/cli.c cli/command_attach.c cli/command_calls.c cli/command_check.c \
	cli/command_compile.c cli/command_ctl.c cli/command_diff.c cli/command_dump.c \
	cli/command_export.c cli/command_record.c cli/command_report.c cli/command_top.c \
	cli/command_why.c cli/control_client.c cli/control_views.c cli/main.c cli/screen.c \
	cli/record/channels.c cli/record/child.c cli/record/contexts.c cli/record/daemon.c \
	cli/record/destination.c cli/record/detach.c cli/record/keeper.c \
	cli/record/record_patterns.c cli/record/record_settings.c cli/record/recorder.c \
	cli/record/session.c cli/record/session_settings.c cli/record/target.c \
	cli/record/watchdog.c
# Nothing of ours calls into this one, so an archive would leave it out.
gclife_SOURCES += analysis/reader/overrides.c
gclife_CFLAGS = $(AM_CFLAGS) -I$(srcdir)/cli $(BACKEND_CFLAGS) $(ANALYSIS_CFLAGS) $(CTL_CFLAGS)
gclife_LDADD = libbackend.a $(ANALYSIS_LIBS) $(CTL_LIBS)

# Under these names gclife is the C compiler of a host compiler.
WRAPPERS = gclife-cc gclife-gcc gclife-clang

install-exec-hook:
	$(MKDIR_P) "$(DESTDIR)$(pkglibexecdir)"
	for name in $(WRAPPERS); do \
		ln -sfr "$(DESTDIR)$(bindir)/gclife" "$(DESTDIR)$(pkglibexecdir)/$$name" || exit; \
	done

uninstall-hook:
	for name in $(WRAPPERS); do rm -f "$(DESTDIR)$(pkglibexecdir)/$$name"; done
