bin_PROGRAMS = gclife
gclife_SOURCES = \
	cli/channels.c cli/channels.h cli/child.c cli/child.h cli/cli.c cli/cli.h \
	cli/command_attach.c cli/command_compile.c cli/command_dump.c cli/command_record.c \
	cli/command_report.c cli/command_top.c cli/contexts.c cli/contexts.h cli/daemon.c \
	cli/daemon.h cli/destination.c cli/destination.h cli/detach.c cli/detach.h \
	cli/keeper.c cli/keeper.h cli/main.c \
	cli/record_settings.c cli/record_settings.h cli/recorder.c cli/recorder.h cli/screen.c \
	cli/screen.h cli/session.c cli/session.h cli/session_settings.c cli/session_settings.h \
	cli/target.c cli/target.h cli/watchdog.c cli/watchdog.h
# Nothing of ours calls into this one, so an archive would leave it out.
gclife_SOURCES += analysis/overrides.c
gclife_CFLAGS = $(AM_CFLAGS) $(BACKEND_CFLAGS) $(ANALYSIS_CFLAGS) $(CTL_CFLAGS)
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
