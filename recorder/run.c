#include "run.h"

#include "channels.h"
#include "descendants.h"
#include "metadata.h"
#include "own_lttng.h"
#include "ring_reader.h"
#include "symbols/debug_servers.h"

struct family {
	uint64_t token;
	struct ring_reader *reader; /* may be null */
};

static bool some_remain(void *data)
{
	const struct family *family = data;
	return (family->reader && ring_reader_has_processes(family->reader)) ||
	       descendants_remain(family->token);
}

bool recorder_run(struct recorder *recorder, const struct record_settings *settings,
                  struct program *program, struct outcome *outcome, GError **error)
{
	g_auto(GStrv) environment = record_environment(
	        settings, recorder->session.token, recorder->ring ? recorder->ring->descriptor : -1,
	        recorder->work_folder.path, program, error);
	if (!environment)
		return false;
	if (recorder->ring)
		ring_note_program(recorder->ring->head, program);
	debug_servers_avoid(); /* only now, since the program keeps that variable */
	own_lttng_prepare();
	struct family family = {recorder->session.token, NULL};
	if (recorder->ring)
		family.reader = ring_reader_start(recorder->ring, recorder->live,
		                                  channels_keep_all(settings->session));
	struct metadata_watch *watch = settings->session->flight
	                                       ? NULL
	                                       : metadata_watch_start(recorder->destination.claim);
	const bool ran = child_run(settings->command, environment, outcome, error);
	const bool all_are_gone =
	        child_await_descendants(some_remain, &family, outcome->was_interrupted);
	ring_reader_stop(family.reader, all_are_gone);
	metadata_watch_stop(watch);
	recorder->was_cut_short = !all_are_gone;
	return ran;
}
