# These read libgc and the languages' objects, for the runtime and for the reader from outside.
INSPECT_SOURCES = \
	common/inspect/block_index.c \
	common/inspect/finalizer_entries.c \
	common/inspect/languages/crystal.c \
	common/inspect/languages/cxx.c \
	common/inspect/languages/ecl.c \
	common/inspect/languages/ecl_compiled.c \
	common/inspect/languages/ecl_frames.c \
	common/inspect/languages/ecl_labels.c \
	common/inspect/languages/ecl_names.c \
	common/inspect/languages/ecl_threads.c \
	common/inspect/languages/guile.c \
	common/inspect/languages/guile_calls.c \
	common/inspect/languages/guile_code.c \
	common/inspect/languages/guile_eval.c \
	common/inspect/languages/guile_frames.c \
	common/inspect/languages/guile_labels.c \
	common/inspect/languages/guile_values.c \
	common/inspect/languages/line_table.c \
	common/inspect/languages/nix.c \
	common/inspect/languages/nix_evaluator.c \
	common/inspect/languages/nix_expressions.c \
	common/inspect/languages/nix_frames.c \
	common/inspect/languages/nix_labels.c \
	common/inspect/languages/nix_objects.c \
	common/inspect/languages/reader.c \
	common/inspect/languages/source_file.c \
	common/inspect/languages/table.c \
	common/inspect/root_tables.c \
	common/inspect/spare_capacity.c \
	common/inspect/target.c \
	common/inspect/target_module.c

# The runtime. It may use libc, libgc and LTTng-UST, and nothing else.
include_HEADERS += clib/include/gclife.h clib/include/gclife-heap.h clib/include/gclife-import.h \
	clib/include/gclife-trace.h
SHARED_WITH_RUNTIME = \
	common/control.c common/file_digest.c common/pattern.c common/shorten.c \
	common/snapshot_request.c common/values.c format/value_sampler.c

lib_LTLIBRARIES += libgclife.la
libgclife_la_SOURCES = \
	clib/api/breakpoints.c \
	clib/api/entry.c \
	clib/api/instrumented.c \
	clib/api/messages.c \
	clib/api/note.c \
	clib/api/probes.c \
	clib/api/public.c \
	clib/base/activity.c \
	clib/base/clock_word.c \
	clib/base/dynamic.c \
	clib/base/environment.c \
	clib/base/libc.c \
	clib/base/lock.c \
	clib/base/mappings.c \
	clib/base/memory.c \
	clib/base/process.c \
	clib/base/readable.c \
	clib/base/settings.c \
	clib/base/shared_environment.c \
	clib/base/signal_stack.c \
	clib/base/span.c \
	clib/base/table.c \
	clib/base/tasks.c \
	clib/base/threads.c \
	clib/base/wipe.c \
	clib/base/word_table.c \
	clib/calls/breakpoint.c \
	clib/calls/call_output.c \
	clib/calls/call_state.c \
	clib/calls/calls.c \
	clib/calls/counter_clock.c \
	clib/calls/debugger.c \
	clib/calls/frames.c \
	clib/calls/function.c \
	clib/calls/lttng_tracer.c \
	clib/calls/operations.c \
	clib/calls/rule.c \
	clib/calls/stream.c \
	clib/calls/thread_events.c \
	clib/calls/totals.c \
	clib/calls/tracers.c \
	clib/calls/usdt.c \
	clib/checks/backlog.c \
	clib/checks/backlog_descriptors.c \
	clib/checks/backlog_memory.c \
	clib/checks/backlog_structures.c \
	clib/checks/disabled.c \
	clib/checks/false_pointers.c \
	clib/checks/fiber_routine.c \
	clib/checks/hidden_pointers.c \
	clib/checks/large_roots.c \
	clib/checks/lock_waits.c \
	clib/checks/root_meter.c \
	clib/checks/short_stack.c \
	clib/checks/sparse_blocks.c \
	clib/checks/suspended_walk.c \
	clib/checks/waiting_stacks.c \
	clib/control/commands.c \
	clib/control/requests.c \
	clib/hooks/allocate.c \
	clib/hooks/allocate_many.c \
	clib/hooks/collector.c \
	clib/hooks/descriptors.c \
	clib/hooks/exec.c \
	clib/hooks/finalizers.c \
	clib/hooks/lookup.c \
	clib/hooks/process.c \
	clib/hooks/rebind.c \
	clib/hooks/release.c \
	clib/hooks/roots.c \
	clib/hooks/sandbox.c \
	clib/hooks/signals.c \
	clib/hooks/unload.c \
	clib/languages/languages.c \
	clib/libgc/block_headers.c \
	clib/libgc/finalizer_table.c \
	clib/libgc/batches.c \
	clib/libgc/free_lists.c \
	clib/libgc/hazard.c \
	clib/libgc/layout.c \
	clib/libgc/libgc.c \
	clib/libgc/marks.c \
	clib/libgc/own_process.c \
	clib/libgc/peek.c \
	clib/libgc/roots.c \
	clib/libgc/stack_bottom.c \
	clib/libgc/state.c \
	clib/lifecycle/birth.c \
	clib/lifecycle/collect_in_child.c \
	clib/lifecycle/ending.c \
	clib/lifecycle/exit.c \
	clib/lifecycle/fatal.c \
	clib/lifecycle/fork.c \
	clib/lifecycle/guard.c \
	clib/lifecycle/interruption.c \
	clib/lifecycle/last_collection.c \
	clib/lifecycle/last_thread.c \
	clib/lifecycle/listeners.c \
	clib/lifecycle/out_of_memory.c \
	clib/lifecycle/precedence.c \
	clib/lifecycle/recording.c \
	clib/lifecycle/request.c \
	clib/lifecycle/signals.c \
	clib/lifecycle/spare_stack.c \
	clib/lifecycle/start.c \
	clib/lifecycle/watch.c \
	clib/objects/black_listed.c \
	clib/objects/collection.c \
	clib/objects/disclaim.c \
	clib/objects/drain.c \
	clib/objects/finalizer.c \
	clib/objects/headers.c \
	clib/objects/heap_growth.c \
	clib/objects/ledger.c \
	clib/objects/ledger_index.c \
	clib/objects/ledger_sweep.c \
	clib/objects/ledger_table.c \
	clib/objects/log.c \
	clib/objects/object_output.c \
	clib/objects/place.c \
	clib/objects/release.c \
	clib/objects/sample_filter.c \
	clib/objects/sampler.c \
	clib/objects/sessions.c \
	clib/objects/shared_hook.c \
	clib/objects/site.c \
	clib/objects/stack.c \
	clib/objects/thread_name.c \
	clib/objects/tracking.c \
	clib/objects/turn.c \
	clib/objects/typing.c \
	clib/objects/view.c \
	clib/objects/warning.c \
	clib/snapshots/blocks.c \
	clib/snapshots/capture.c \
	clib/snapshots/contents.c \
	clib/snapshots/copy.c \
	clib/snapshots/finalizer_cycles.c \
	clib/snapshots/growth.c \
	clib/snapshots/in_copy.c \
	clib/snapshots/other_threads.c \
	clib/snapshots/outlet.c \
	clib/snapshots/parts.c \
	clib/snapshots/ranges.c \
	clib/snapshots/scan.c \
	clib/snapshots/snapshot.c \
	clib/snapshots/spare_ranges.c \
	clib/snapshots/spool.c \
	clib/snapshots/stack_frames.c \
	clib/stacks/callers.c \
	clib/stacks/cfi.c \
	clib/stacks/cfi_walk.c \
	clib/stacks/last_stack.c \
	clib/stacks/known_roles.c \
	clib/stacks/lines.c \
	clib/stacks/machine_frames.c \
	clib/stacks/shortcuts.c \
	clib/stacks/unloads.c \
	clib/stacks/unwinder.c \
	clib/trace/attached_question.c \
	clib/trace/daemon_watch.c \
	clib/trace/modules.c \
	clib/trace/output.c \
	clib/trace/provider.c \
	clib/trace/ring_writer.c \
	clib/trace/ticker.c \
	common/elf_file.c \
	$(INSPECT_SOURCES) \
	common/preload.c \
	common/program.c \
	$(SHARED_WITH_RUNTIME)
RUNTIME_CFLAGS = \
	$(AM_CFLAGS) -I$(srcdir)/clib -I$(srcdir)/clib/include -I$(srcdir)/common \
	-fvisibility=hidden
# -fno-plt: lazy binding would save every vector register on a stack that may be a fiber's.
# -fno-tree-slp-vectorize: one wide load of the note stalls behind the program's narrow store.
libgclife_la_CFLAGS = $(RUNTIME_CFLAGS) $(GC_CFLAGS) -fno-plt -fno-lto -fno-tree-slp-vectorize
libgclife_la_LDFLAGS = -version-info 0:0:0 -Wl,-z,nodelete -Wl,-z,now \
	-Wl,--version-script=$(srcdir)/clib/libgclife.map
libgclife_la_LIBADD = -lm
EXTRA_libgclife_la_DEPENDENCIES = clib/libgclife.map
EXTRA_DIST += clib/libgclife.map

pkglib_LTLIBRARIES = lttng-provider.la unscanned.la
unscanned_la_SOURCES = \
	clib/base/word_table.c clib/unscanned/list_lock.c clib/unscanned/mapped.c \
	clib/unscanned/unscanned.c
unscanned_la_CFLAGS = $(RUNTIME_CFLAGS) -fno-builtin -fno-lto
unscanned_la_LDFLAGS = -module -avoid-version -Wl,-z,now

lttng_provider_la_SOURCES = \
	clib/trace/lttng/consumer.c clib/trace/lttng/fd_lock.c clib/trace/lttng/held_descriptors.c \
	clib/trace/lttng/module.c format/packer.c
lttng_provider_la_CFLAGS = $(RUNTIME_CFLAGS) $(UST_CFLAGS)
lttng_provider_la_LDFLAGS = -module -avoid-version -Wl,--no-as-needed
# In the recorder LTTng cancels its threads at exit, when it may not be able to load the unwinder.
lttng_provider_la_LIBADD = $(UST_LIBS) -lgcc_s
