#include "cache.h"

#include "budget.h"
#include "cache_folder.h"
#include "model/checkpoint.h"

#include <sys/stat.h>

/*
 * A shorter replay takes only a moment. And writing a byte of a tape costs about a tenth as much as
 * replaying a record, so a longer tape would slow the first reading.
 */
enum { FEWEST_RECORDS = 1000 * 1000, RECORDS_PER_BYTE = 4 };

struct cache {
	struct tape tape;
	char *path;
};

static bool is_set_to(const char *value)
{
	return g_strcmp0(g_getenv("GCLIFE_CACHE"), value) == 0;
}

/* An observer must see every object, and the other interests here change what is counted. */
static bool may_use_tape(const struct interests *interests)
{
	return !memcmp(&interests->objects, &(struct object_observer){0},
	               sizeof interests->objects) &&
	       interests->merging != MERGE_ALL && !interests->processes &&
	       !interests->is_in_focus && !interests->has_enough && !is_set_to("never");
}

static char *name_for(char *const *folders, const struct interests *interests)
{
	g_autoptr(GString) key = g_string_new(interests->tags ? "tags" : "threads");
	g_string_append_printf(key, " %d", (int)interests->merging);
	for (; *folders; folders++) {
		g_autofree char *folder = g_canonicalize_filename(*folders, NULL);
		g_string_append_printf(key, "\n%s", folder);
	}
	return g_compute_checksum_for_string(G_CHECKSUM_SHA256, key->str, -1);
}

/*
 * A tape has the bytes of structures, so only the executable that recorded it can play it. The
 * span shows most changes to a trace at once, which saves a reading that would be in vain.
 */
static bool transfer_heading(struct tape *tape, struct time_range span)
{
	struct stat self = {0};
	tape->is_spoiled |= stat("/proc/self/exe", &self) != 0;
	const uint64_t numbers[] = {self.st_ino,
	                            (uint64_t)self.st_size,
	                            (uint64_t)self.st_mtim.tv_sec,
	                            (uint64_t)self.st_ctim.tv_sec,
	                            (uint64_t)self.st_ctim.tv_nsec,
	                            budget_limit(),
	                            span.begin,
	                            span.end};
	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
		tape_expect(tape, numbers[i]);
	return !tape->is_spoiled;
}

struct cache *cache_open(struct model *model, char *const *folders, struct time_range span,
                         bool may_play)
{
	if (!may_use_tape(&model->interests))
		return NULL;
	g_autofree char *name = name_for(folders, &model->interests);
	char *path = cache_folder_path(name);
	if (!path)
		return NULL;
	struct cache *cache = g_new(struct cache, 1);
	*cache = (struct cache){{.bytes = g_string_new(NULL), .is_playing = true}, path};
	model->tape = &cache->tape;
	if (may_play && cache_folder_read(path, model->tape->bytes) &&
	    transfer_heading(model->tape, span))
		return cache;
	*model->tape = (struct tape){.bytes = g_string_truncate(model->tape->bytes, 0),
	                             .room = CACHE_LARGEST_FILE};
	transfer_heading(model->tape, span);
	return cache;
}

void cache_witness(struct tape *tape, const struct event_type *type, const struct event *event)
{
	if (!tape || tape->is_spoiled)
		return;
	const uint64_t head[] = {event->trace, event->time, event->clock_offset,
	                         event->contexts.pid, event->contexts.thread};
	tape_witness(tape, head, sizeof head);
	tape_witness(tape, type->name, strlen(type->name));
	for (const struct event_field *field = type->fields(); field->name; field++) {
		const void *value = field_in(&event->values, field);
		const char *const *text = value;
		const struct words *words = value;
		if (field->sort == FIELD_TEXT)
			tape_witness(tape, *text, strlen(*text));
		else if (field->sort == FIELD_WORDS)
			tape_witness(tape, words->items, words->count * sizeof *words->items);
		else
			tape_witness(tape, value, sizeof(uint64_t));
	}
}

/* Returns the length up to which a tape is worth keeping. */
static size_t room_for(const struct model *model)
{
	uint64_t records = 0;
	FOR_EACH (const struct process, process, model->processes)
		records += process->packed ? process->born + process->gone : 0;
	if (is_set_to("always"))
		return CACHE_LARGEST_FILE;
	return records < FEWEST_RECORDS ? 0 : MIN(records / RECORDS_PER_BYTE, CACHE_LARGEST_FILE);
}

bool cache_close(struct cache *cache, const struct event_state *state)
{
	if (!cache)
		return true;
	struct tape *tape = g_steal_pointer(&state->model->tape);
	tape->room = room_for(state->model);
	tape->is_spoiled |= state->refusal != NULL;
	if (tape_expect(tape, tape->digest))
		checkpoint_transfer(state->model, tape);
	if (!tape->is_spoiled && tape->is_playing)
		cache_folder_note_use(cache->path);
	else if (!tape->is_spoiled)
		cache_folder_write(cache->path, tape->bytes);
	else if (tape->is_playing)
		cache_folder_remove(cache->path);
	const bool is_stale = tape->is_playing && tape->is_spoiled;
	g_string_free(tape->bytes, TRUE);
	g_free(cache->path);
	g_free(cache);
	return !is_stale;
}
