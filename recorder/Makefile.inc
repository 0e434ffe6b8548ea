# Runs LTTng sessions, reads the ring, and talks to running processes. It neither prints nor exits.
RECORDER_CFLAGS = $(BACKEND_CFLAGS) $(ANALYSIS_CFLAGS) $(CTL_CFLAGS) $(MICROHTTPD_CFLAGS)
RECORDER_LIBS = librecorder.a libbackend.a $(ANALYSIS_LIBS) $(CTL_LIBS) -lZydis

noinst_LIBRARIES += librecorder.a
librecorder_a_SOURCES = \
	recorder/answers.c \
	recorder/captured_run.c \
	recorder/channels.c \
	recorder/child.c \
	recorder/contexts.c \
	recorder/control_client.c \
	recorder/counted.c \
	recorder/daemon.c \
	recorder/daemon_guard.c \
	recorder/descendants.c \
	recorder/destination.c \
	recorder/detach.c \
	recorder/disk_watch.c \
	recorder/dump.c \
	recorder/dump_reader.c \
	recorder/environment.c \
	recorder/joined_snapshots.c \
	recorder/keeper.c \
	recorder/kept_files.c \
	recorder/kept_record.c \
	recorder/live.c \
	recorder/live_counts.c \
	recorder/live_objects.c \
	recorder/live_view.c \
	recorder/memory_history.c \
	recorder/memory/division.c \
	recorder/memory/follower.c \
	recorder/memory/gauge.c \
	recorder/memory/malloc_areas.c \
	recorder/memory/pages.c \
	recorder/memory/reachable.c \
	recorder/memory/runtime_memory.c \
	recorder/memory/sampler.c \
	recorder/metadata.c \
	recorder/mirror.c \
	recorder/moments.c \
	recorder/names/asker.c \
	recorder/names/held_files.c \
	recorder/names/namer.c \
	recorder/names/needs.c \
	recorder/names/trace_pass.c \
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
	recorder/own_files.c \
	recorder/own_lttng.c \
	recorder/peaks.c \
	recorder/preloads.c \
	recorder/proc.c \
	recorder/record_log.c \
	recorder/recorder.c \
	recorder/ring_file.c \
	recorder/ring_reader.c \
	recorder/ring_request.c \
	recorder/run.c \
	recorder/runs.c \
	recorder/serve/address.c \
	recorder/serve/followed.c \
	recorder/serve/live_profile.c \
	recorder/serve/metrics.c \
	recorder/serve/scene.c \
	recorder/serve/server.c \
	recorder/serve/shadow.c \
	recorder/serve/totals.c \
	recorder/serve/type_series.c \
	recorder/session.c \
	recorder/signal_witness.c \
	recorder/site_packer.c \
	recorder/slot_reader.c \
	recorder/summary_file.c \
	recorder/target.c \
	recorder/work_folder.c \
	format/value_sampler.c \
	$(INSPECT_SOURCES)
librecorder_a_CFLAGS = $(AM_CFLAGS) $(RECORDER_CFLAGS)

pkglib_LTLIBRARIES += http.la short-waits.la
http_la_SOURCES = recorder/modules/http.c
http_la_CFLAGS = $(AM_CFLAGS) $(RECORDER_CFLAGS)
http_la_LDFLAGS = -module -avoid-version
http_la_LIBADD = $(MICROHTTPD_LIBS) $(GLIB_LIBS)
short_waits_la_SOURCES = recorder/modules/short_waits.c
short_waits_la_CFLAGS = $(AM_CFLAGS)
short_waits_la_LDFLAGS = -module -avoid-version
