# Runs LTTng sessions, reads the ring, and talks to running processes. It neither prints nor exits.
RECORDER_CFLAGS = $(BACKEND_CFLAGS) $(ANALYSIS_CFLAGS) $(CTL_CFLAGS)
RECORDER_LIBS = librecorder.a libbackend.a $(ANALYSIS_LIBS) $(CTL_LIBS)

noinst_LIBRARIES += librecorder.a
librecorder_a_SOURCES = \
	recorder/answers.c \
	recorder/channels.c \
	recorder/child.c \
	recorder/contexts.c \
	recorder/control_client.c \
	recorder/daemon.c \
	recorder/descendants.c \
	recorder/destination.c \
	recorder/detach.c \
	recorder/disk_watch.c \
	recorder/environment.c \
	recorder/kept_record.c \
	recorder/metadata.c \
	recorder/mirror.c \
	recorder/notice.c \
	recorder/own_lttng.c \
	recorder/peaks.c \
	recorder/proc.c \
	recorder/recorder.c \
	recorder/ring_file.c \
	recorder/ring_reader.c \
	recorder/ring_request.c \
	recorder/run.c \
	recorder/session.c \
	recorder/signal_witness.c \
	recorder/slot_reader.c \
	recorder/target.c \
	recorder/work_folder.c
librecorder_a_CFLAGS = $(AM_CFLAGS) $(RECORDER_CFLAGS)
