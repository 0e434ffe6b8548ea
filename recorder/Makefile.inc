# Runs LTTng sessions, reads the ring, and talks to running processes. It neither prints nor exits.
RECORDER_CFLAGS = $(BACKEND_CFLAGS) $(ANALYSIS_CFLAGS) $(CTL_CFLAGS)
RECORDER_LIBS = librecorder.a libbackend.a $(ANALYSIS_LIBS) $(CTL_LIBS) -lZydis

noinst_LIBRARIES += librecorder.a
librecorder_a_SOURCES = \
	recorder/answers.c \
	recorder/captured_run.c \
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
	recorder/joined_snapshots.c \
	recorder/kept_record.c \
	recorder/metadata.c \
	recorder/mirror.c \
	recorder/notice.c \
	recorder/outside/blocks.c \
	recorder/outside/contents.c \
	recorder/outside/copies.c \
	recorder/outside/core_file.c \
	recorder/outside/ctf_writer.c \
	recorder/outside/frames.c \
	recorder/outside/graph_writer.c \
	recorder/outside/heap.c \
	recorder/outside/heap_reading.c \
	recorder/outside/holder.c \
	recorder/outside/image.c \
	recorder/outside/libgc_arrays.c \
	recorder/outside/libgc_objects.c \
	recorder/outside/marking.c \
	recorder/outside/module_files.c \
	recorder/outside/modules.c \
	recorder/outside/overheads.c \
	recorder/outside/pinned.c \
	recorder/outside/range_sets.c \
	recorder/outside/registers.c \
	recorder/outside/running.c \
	recorder/outside/sleepers.c \
	recorder/outside/snapshot.c \
	recorder/outside/stack_groups.c \
	recorder/outside/stacks.c \
	recorder/outside/static_roots.c \
	recorder/outside/tracked.c \
	recorder/outside/types/allocation_code.c \
	recorder/outside/types/by_holder.c \
	recorder/outside/types/by_pointer.c \
	recorder/outside/types/by_tag.c \
	recorder/outside/types/claims.c \
	recorder/outside/types/crystal_classes.c \
	recorder/outside/types/crystal_makers.c \
	recorder/outside/types/crystal_objects.c \
	recorder/outside/types/crystal_source.c \
	recorder/outside/types/cxx_names.c \
	recorder/outside/types/layouts.c \
	recorder/outside/types/locals.c \
	recorder/outside/types/naming.c \
	recorder/outside/types/nim_types.c \
	recorder/outside/types/readings.c \
	recorder/outside/types/types.c \
	recorder/outside/unexplained.c \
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
	recorder/work_folder.c \
	format/value_sampler.c \
	$(INSPECT_SOURCES)
librecorder_a_CFLAGS = $(AM_CFLAGS) $(RECORDER_CFLAGS)
