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

/* Only a trace with stacks has other sites once they are merged, and needs a tape for each way. */
enum { WITHOUT_STACKS, WITH_STACKS, PATHS };

struct cache {
	struct tape tape;
	char *paths[PATHS];
	const char *played; /* one of those, or null */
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

static char *path_for(char *const *folders, const struct interests *interests, bool has_stacks)
{
	g_autoptr(GString) key = g_string_new(interests->tags ? "tags" : "threads");
	if (has_stacks)
		g_string_append_printf(key, " %d", (int)interests->merging);
	for (; *folders; folders++) {
		g_autofree char *folder = g_canonicalize_filename(*folders, NULL);
		g_string_append_printf(key, "\n%s", folder);
	}
	g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key->str, -1);
	return cache_folder_path(name);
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

static void cache_free(struct cache *cache)
{
	g_string_free(cache->tape.bytes, TRUE);
	for (int i = 0; i < PATHS; i++)
		g_free(cache->paths[i]);
	g_free(cache);
}

struct cache *cache_open(struct model *model, char *const *folders, struct time_range span,
                         bool may_play)
{
	if (!may_use_tape(&model->interests))
		return NULL;
	struct cache *cache = g_new(struct cache, 1);
	*cache = (struct cache){.tape.bytes = g_string_new(NULL),
	                        .paths = {path_for(folders, &model->interests, false),
	                                  path_for(folders, &model->interests, true)}};
	if (!cache->paths[WITHOUT_STACKS] || !cache->paths[WITH_STACKS]) {
		cache_free(cache);
		return NULL;
	}
	model->tape = &cache->tape;
	for (int i = 0; may_play && i < PATHS; i++) {
		*model->tape = (struct tape){.bytes = g_string_truncate(model->tape->bytes, 0),
		                             .is_playing = true};
		if (cache_folder_read(cache->paths[i], model->tape->bytes) &&
		    transfer_heading(model->tape, span)) {
			cache->played = cache->paths[i];
			return cache;
		}
	}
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
		cache_folder_note_use(cache->played);
	else if (!tape->is_spoiled)
		cache_folder_write(
		        cache->paths[model_has_stacks(state->model) ? WITH_STACKS : WITHOUT_STACKS],
		        tape->bytes);
	else if (tape->is_playing)
		cache_folder_remove(cache->played);
	const bool is_stale = tape->is_playing && tape->is_spoiled;
	cache_free(cache);
	return !is_stale;
}
